<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ url }}</id>
  <title type="text">{{ asked.q ~ " · " if asked.q }}Thresher</title>
  <updated>{{ updated }}</updated>
  <link rel="self" href="{{ url }}"/>
  <link rel="alternate" type="text/html" href="{{ url.replace(path='/') }}"/>
  {% for hit in hits %}
  <entry>
    <id>{{ hit.url }}</id>
    <title type="text">{{ hit.title or hit.url }}</title>
    <link rel="alternate" href="{{ hit.url | outbound }}"/>
    <author><name>{{ hit.author or hit.source or hit.site }}</name></author>
    {% if hit.date %}
    <published>{{ hit.date }}T00:00:00Z</published>
    {% endif %}
    <updated>{{ hit.fetched_at }}</updated>
    {% for category in hit.categories.values() %}
    <category term="{{ category }}"/>
    {% endfor %}
    <summary type="text">{{ hit.snippet }}</summary>
  </entry>
  {% endfor %}
</feed>
