import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thresher.errors import ThresherError
from thresher.web.seeds import Seed, format_seeds, parse_seeds, read_seeds

URLS = ["http://a.example.cn/", "https://b.example.cn/news/list.html"]
A, B = URLS


def urls(text):
    return [seed.url for seed in parse_seeds(text, "seeds.txt")]


def test_nutch_fields():
    text = f"# ports\n\n{A}\tnutch.score=2.5\tnutch.fetchInterval=600\tskipped\tnote=a=b c\n"
    text += f"{B}\tnutch.fetchInterval.fixed=60"
    seeds = parse_seeds(text, "seeds.txt")
    assert seeds == [Seed(A, A, 2.5, 600, False, {"note": "a=b c"}), Seed(B, B, 1, 60, True, {})]
    assert parse_seeds(format_seeds(seeds), "again") == seeds


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff {A} \r\n\r\n{B}\u200b\r\n{A}#again\r\n",
        f"a.example.cn\r{B}",
        "ＨＴＴＰ：／／ａ．example。cn/\nhttps：//b.example.cn/news/list.html。",
        f"{A}，{B}",
        f"{A}, {B};",
        f"a.example.cn、{B}",
        f"{A}  # see http://c.example.cn/\n＃ 注释\n{B}　港口网",
        f"港口网：{A}\n2. {B}",
        f"1、{A}\n2.{B}",
        f"<{A}>\n“{B}”",
        f"J.Smith|{A}\n| Ports | {B} |",
        f"url\n{A}\n{B}",
        f"a.example.cn,Ports\n,\n{B},Port news",
        f'港口网,{A}\n"物流, 网","{B}"',
        f"港口网站一览,,\n,,\n序号,网站,网址\n1,港口网,a.example.cn\n,,\n2,物流网,{B}\n",
        f'sep=;\nName;URL\n"Ports;\nand more";{A}\nNews;{B}\n',
        f"名称\t网址（必填）\n港口网\t{A}\n物流网\t{B}\n",
    ],
)
def test_however_a_list_is_typed_or_saved(text):
    assert urls(text) == URLS


@pytest.mark.parametrize(
    ("line", "url"),
    [
        ("http://a.cn/list-1,2,3.html", "http://a.cn/list-1,2,3.html"),
        ("http://a.cn/a.jsp;jsessionid=1?ids=1,2", "http://a.cn/a.jsp?ids=1,2"),
        ("http://a.cn/go?to=http://b.cn/", "http://a.cn/go?to=http://b.cn/"),
        ("http://a.cn/s?f=a|b", "http://a.cn/s?f=a%7Cb"),
        ("http://a.cn/港（口）", "http://a.cn/%E6%B8%AF%EF%BC%88%E5%8F%A3%EF%BC%89"),
        ("http://a.cn/?q=港，口", "http://a.cn/?q=%E6%B8%AF%EF%BC%8C%E5%8F%A3"),
        ("http://a.cn/a b.html\tnutch.score=1", "http://a.cn/a%20b.html"),
        ("localhost:8000", "http://localhost:8000/"),
        ("10.0.0.5/news", "http://10.0.0.5/news"),
        ("例子.中国", "http://xn--fsqu00a.xn--fiqs8s/"),
    ],
)
def test_a_url_stays_whole(line, url):
    seeds = parse_seeds(line, "seeds.txt")
    assert [seed.url for seed in seeds] == [url]
    assert parse_seeds(format_seeds(seeds), "again") == seeds


def test_columns_become_fields():
    (seed,) = parse_seeds(f"Name,URL,Nutch.Score\nPorts,{A},3\n", "seeds.csv")
    assert (seed.score, seed.metadata) == (3, {"Name": "Ports"})


@pytest.mark.parametrize(
    "line",
    [
        "not a url",
        "港口",
        "3.14",
        "index.html",
        "editor@example.cn",
        "ftp://a.cn/",
        "htp://a.cn/",
        "http://",
        "http://a.cn:99999/",
        "http://a.cn/a b.html",
        f"{A}\tnutch.score=high",
        f"{A}\tnutch.fetchInterval=0",
    ],
)
def test_bad_lines_are_listed_by_number(line):
    with pytest.raises(ThresherError, match=r"^seeds\.txt has bad seeds .*line 1: .*; line 4: [^\n]*$"):
        urls(f"{line}\n{A}\n\n{line}")


def test_a_long_list_of_faults_is_cut():
    with pytest.raises(ThresherError, match=r"line 10: [^;]*; and 90 more$"):
        urls("?\n" * 100)


def test_a_password_is_refused_and_not_repeated():
    with pytest.raises(ThresherError, match=r"fetch\.headers") as refusal:
        urls("http://editor:hunter2@a.cn/")
    assert "hunter2" not in str(refusal.value)


def test_a_comma_that_may_or_may_not_end_a_url():
    with pytest.raises(ThresherError, match="line 2: its comma"):
        urls(f"{A},Ports\nhttp://c.cn/news,Rail")
    assert urls(f'{A},Ports\n"http://c.cn/1,2",Rail') == [A, "http://c.cn/1,2"]


def test_an_open_quote_swallows_no_rows():
    with pytest.raises(ThresherError, match="line 2: a quote is not closed"):
        urls(f'url,name\n{A},"Ports\n{B},News\n')


@pytest.mark.parametrize("text", ["", "# nothing\n", "网址\n"])
def test_no_seeds(text):
    with pytest.raises(ThresherError, match="has no seeds"):
        urls(text)


def test_a_folder(tmp_path):
    for name, text in {"a.txt": A, "b": f"{B}\n{A}", "empty.txt": "", "_SUCCESS": "?", ".a.crc": "?"}.items():
        (tmp_path / name).write_text(text)
    assert [seed.url for seed in read_seeds(tmp_path)] == URLS
    with pytest.raises(ThresherError, match="cannot read"):
        read_seeds(tmp_path / "missing")


PIECES = [A, "b.cn", "url", "nutch.score=0.1", "k=v", "港", *'\t\n ,;|，"#=/?.。：']


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_refused_or_round_trips(text):
    try:
        seeds = parse_seeds(text, "seeds.txt")
    except ThresherError as error:
        assert "\n" not in str(error)
    else:
        assert parse_seeds(format_seeds(seeds), "again") == seeds
