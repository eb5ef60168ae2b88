"""Small Chinese pages for tests that crawl."""

from random import Random

TOPIC = "港口 1\n集装箱 1\n码头 0.8\n航运 0.8\n吞吐量 0.6\n"
_WORDS = {
    True: ["港口", "集装箱", "码头", "航运", "吞吐量", "泊位", "航线", "货轮", "装卸", "堆场", "引航", "班轮"],
    False: ["足球", "联赛", "球员", "教练", "进球", "冠军", "球迷", "裁判", "门将", "点球", "赛季", "主场"],
}
_VERBS = ["带动", "影响", "改变", "支撑", "促进", "依靠", "吸引", "考验"]


def text_of(name, on_topic=True):
    """Four paragraphs that no other name gives."""
    random, words = Random(name), _WORDS[on_topic]

    def clause():
        first, second, third = random.sample(words, 3)
        return f"{first}和{second}在{random.randrange(2, 99)}个地区{random.choice(_VERBS)}了{third}的发展"

    return "\n".join("".join(f"{clause()}，{clause()}。" for _ in range(2)) for _ in range(4))


def links(*hrefs):
    return "<ul>" + "".join(f'<li><a href="{href}">港口航运消息之{href}</a></li>' for href in hrefs) + "</ul>"


def article(name, *hrefs, on_topic=True, text=None, head="", date="2025-03-04"):
    title = f"{_WORDS[on_topic][0]}动态第{name}篇"
    paragraphs = "".join(f"<p>{line}</p>" for line in (text or text_of(name, on_topic)).split("\n"))
    return (
        f"<html><head><meta charset=utf-8><title>{title}</title>{head}</head><body><h1>{title}</h1>"
        f"<div>发布时间：{date}</div><div class=content>{paragraphs}</div><div>{links(*hrefs)}</div></body></html>"
    )


def listing(*hrefs, title="新闻列表"):
    return f"<html><head><meta charset=utf-8><title>{title}</title></head><body>{links(*hrefs)}</body></html>"


def shared_markup_site(count, on_topic=()):
    """A chain of articles under one long menu."""
    menu = "<body><ul>" + '<li><a href="/">首页</a></li>' * 100 + "</ul>"
    pages = {f"/{it}": article(str(it), f"/{it + 1}", on_topic=it in on_topic) for it in range(count)}
    pages = {path: page.replace("<body>", menu).replace("港口航运", "体育比赛") for path, page in pages.items()}
    return {"/": listing("/0"), **pages}
