<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ origin }}/portal/{{ query }}</id>
  <title type="text">{{ title }}</title>
  {% if description %}
  <subtitle type="text">{{ description }}</subtitle>
  {% endif %}
  <updated>{{ updated.isoformat(timespec="seconds") }}</updated>
  <link rel="self" href="{{ origin }}/portal/feed.xml{{ query }}"/>
  <link rel="alternate" type="text/html" href="{{ origin }}/portal/{{ query }}"/>
  {% for it in teasers %}
  <entry>
    <id>{{ origin }}/portal/articles/{{ it.id }}</id>
    <title type="text">{{ it.title or it.url }}</title>
    <link rel="alternate" type="text/html" href="{{ origin }}/portal/articles/{{ it.id }}"/>
    <link rel="via" href="{{ it.url | outbound }}"/>
    <author><name>{{ it.author or it.source or name }}</name></author>
    <published>{{ it.published_at.isoformat(timespec="seconds") }}</published>
    <updated>{{ it.updated_at.isoformat(timespec="seconds") }}</updated>
    {% for term in (it.categories.values() | list + it.tags) | unique %}
    <category term="{{ term }}"/>
    {% endfor %}
    <summary type="text">{{ it.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
