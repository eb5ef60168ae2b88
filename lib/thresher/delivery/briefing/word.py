"""A briefing as a Word document, with styles that its reader can change."""

from datetime import UTC, datetime
from io import BytesIO

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from thresher.delivery.briefing.contents import Briefing, Item

_INK, _FAINT, _BRAND = "17211F", "616E6A", "0F6B5E"
# Size, colour, bold, and the points before and after.
_STYLES = {
    "Normal": (10.5, _INK, False, 0, 4),
    "Title": (24, _BRAND, True, 0, 6),
    "Subtitle": (10, _FAINT, False, 0, 6),
    "Heading 1": (15, _BRAND, True, 20, 0),
    "Heading 2": (13, _BRAND, True, 14, 0),
    "Article Title": (11.5, _INK, True, 10, 0),
    "Credit": (9, _FAINT, False, 0, 2),
    "Also Reported": (9.5, _FAINT, False, 0, 0),
    "Footer": (9, _FAINT, False, 0, 0),
}


def as_word(briefing: Briefing) -> bytes:
    document = _blank(briefing)
    document.add_paragraph(briefing.title, "Title")
    document.add_paragraph(briefing.subtitle, "Subtitle")
    for is_archive, sections in briefing.parts:
        if is_archive:
            document.add_heading(briefing.archive_heading, 1)
            document.add_paragraph(briefing.archive_note, "Credit")
        for section in sections:
            if section.name:
                document.add_heading(section.name, 1 + is_archive)
            for story in section.stories:
                _add_story(document, story, briefing.also_label)
    if briefing.closing:
        document.add_paragraph(briefing.closing).paragraph_format.space_before = Pt(16)
    document.save(stream := BytesIO())
    return stream.getvalue()


def _add_story(document: Document, story: list[Item], also_label: str) -> None:
    lead, *others = story
    _add_link(document.add_paragraph(style="Article Title"), lead.title, lead.url, None)
    _add_link(document.add_paragraph(f"{lead.credit} · ", "Credit"), lead.url, lead.url, "Hyperlink")  # for print
    document.add_paragraph(lead.summary)
    if others:
        document.add_paragraph(also_label, "Also Reported").paragraph_format.keep_with_next = True
    for item in others:
        _add_link(line := document.add_paragraph(style="Also Reported"), item.title, item.url, "Hyperlink")
        line.add_run(f" · {item.credit}")


def _add_link(paragraph: Paragraph, text: str, url: str, style: str | None) -> None:
    """python-docx reads hyperlinks, but has no call that writes one."""
    target = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    run = paragraph.add_run(text, style).element
    run.addprevious(link := OxmlElement("w:hyperlink", {qn("r:id"): target}))
    link.append(run)


def _blank(briefing: Briefing) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = briefing.title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2.4)
    _set_styles(document)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer.add_run().element.addnext(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))
    return document


def _set_styles(document: Document) -> None:
    styles = document.styles
    for name, (size, colour, is_bold, before, after) in _STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.element.get_or_add_rPr().clear()  # the template's theme fonts have no Chinese
        font, layout = style.font, style.paragraph_format
        font.name, font.size, font.bold, font.color.rgb = "Calibri", Pt(size), is_bold, RGBColor.from_string(colour)
        style.element.rPr.rFonts.set(qn("w:eastAsia"), "Microsoft YaHei")
        style.element.rPr.append(OxmlElement("w:lang", {qn("w:eastAsia"): "zh-CN"}))
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), Pt(1.6 * size)
    for name in ("Article Title", "Credit"):
        styles[name].paragraph_format.keep_with_next = True
    styles["Also Reported"].paragraph_format.left_indent = Cm(0.6)
    for rule in styles["Title"].element.iter(qn("w:bottom")):
        rule.attrib.pop(qn("w:themeColor"), None)
        rule.set(qn("w:color"), _BRAND)
    styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER).font.color.rgb = RGBColor.from_string(_BRAND)
