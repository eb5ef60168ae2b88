"""The pieces of an invented industry site, from which the tests put pages together."""

URL = "http://www.example.com/news/202405/t20240506_1024.html"
TITLE = "东港一季度集装箱吞吐量再创新高"
PARAGRAPHS = [
    "今年一季度，东港完成集装箱吞吐量三百二十万标准箱，同比增长百分之八，增速位居沿海主要港口前列。",
    "港口新开辟了四条外贸航线，海铁联运班列已通达十二个内陆城市，货物平均在港时间缩短了一天半。",
    "下一步，港区将加快自动化码头建设，推广岸电和电动集卡，力争全年吞吐量突破一千三百万标准箱。",
]
TEXT = "\n".join(PARAGRAPHS)
BYLINE = "发布时间：2024-05-06 09:30 来源：港口日报 作者：林海"
SECTIONS = ["首页", "新闻中心", "政策法规", "行业数据", "会员单位", "会展活动", "下载专区", "联系我们"]


def paragraphs(texts=PARAGRAPHS):
    return "".join(f"<p>{text}</p>" for text in texts)


def headlines(count=10):
    items = (
        f'<li><a href="/news/{n}.html">第{n}批绿色港口名单正式对外公布</a> 2024-04-{n + 10}</li>' for n in range(count)
    )
    return f"<ul>{''.join(items)}</ul>"


def site_page(main, title=TITLE, head=""):
    """No box has a name that gives its purpose away."""
    menu = "".join(f'<li><a href="/s{n}/">{name}</a></li>' for n, name in enumerate(SECTIONS))
    return (
        f"<html><head><title>{title}_东方港航网</title>{head}</head><body><ul>{menu}</ul>"
        f"<div><div>{main}</div><div><h3>热点排行</h3>{headlines()}</div></div>"
        "<div>主办单位：东方港航协会 版权所有 东ICP备12345678号</div></body></html>"
    )


def article(body=None, byline=BYLINE, title=TITLE, head="", after=""):
    body = paragraphs() if body is None else body
    return site_page(f"<h1>{title}</h1><div>{byline}</div><div>{body}</div>{after}", title, head)
