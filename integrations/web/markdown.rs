//! Markdown that strangers may have written, as markup that only formats.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::parts::visible;

/// Lists and quotes that lie deeper are not set in any further, or they would leave no room for text.
const DEEPEST_BLOCK: usize = 12;

/// Tags stay text, an image becomes a link, and a link that does not lead to the web becomes text.
pub(super) fn render(text: &str) -> Markup {
    let text = visible(text);
    let mut filter = Filter::default();
    let parser = Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut out = String::new();
    let mut text_end = 0;
    let events = parser.into_offset_iter().map(|(event, span)| {
        let follows_text = text_end == span.start;
        if matches!(event, Event::Text(_)) {
            text_end = span.end;
        }
        literal_in_code(event, &text[..span.start], &text[span], follows_text)
    });
    pulldown_cmark::html::push_html(&mut out, events.filter_map(|event| filter.harmless(event)));
    PreEscaped(out)
}

/// Whether rendering `text` may drop some of its characters.
pub(super) fn may_change(text: &str) -> bool {
    text.contains(['*', '#', '[', '|', '~']) || text.contains("\n ") || text.contains("\n\t")
}

/// Keeps the marks that in talk of programs are mostly code: those of `__init__`, `a*b + c*d` and `\*.o`.
/// The `event` was made of its `own` source, which stands after `before`.
fn literal_in_code<'t>(event: Event<'t>, before: &str, own: &str, follows_text: bool) -> Event<'t> {
    let is_in_word = || before.ends_with(|char: char| char.is_ascii_alphanumeric());
    // A backslash that escapes is a part of no text. In a table, a bar needs one.
    let is_escaped = || before.ends_with('\\') && !follows_text && !own.starts_with('|');
    match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
            if own.starts_with('*') && is_in_word() =>
        {
            Event::Text("*".into())
        }
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if own.starts_with('_') => {
            Event::Text("__".into())
        }
        Event::Text(rest) if is_escaped() => Event::Text(format!("\\{rest}").into()),
        other => other,
    }
}

#[derive(Default)]
struct Filter {
    /// The closing tag of each link or image that is open.
    closings: Vec<&'static str>,
    /// How many lists, items and quotes are open.
    depth: usize,
}

impl Filter {
    fn harmless<'t>(&mut self, event: Event<'t>) -> Option<Event<'t>> {
        Some(match event {
            Event::Html(tag) | Event::InlineHtml(tag) => Event::Text(tag),
            Event::Start(Tag::HtmlBlock) => own_markup("<p class=\"tags\">"),
            Event::End(TagEnd::HtmlBlock) => own_markup("</p>"),
            // In a chat, people and models mean their line breaks.
            Event::SoftBreak => Event::HardBreak,

            Event::Start(Tag::Link { dest_url, .. }) => self.open_link(&dest_url, ""),
            Event::Start(Tag::Image { dest_url, .. }) => self.open_link(&dest_url, "Image: "),
            Event::End(TagEnd::Link | TagEnd::Image) => own_markup(self.closings.pop()?),

            Event::Start(Tag::Heading { level, .. }) => {
                let (classes, attrs) = (Vec::new(), Vec::new());
                Event::Start(Tag::Heading {
                    level: below_the_page_s(level),
                    id: None,
                    classes,
                    attrs,
                })
            }
            Event::End(TagEnd::Heading(level)) => {
                Event::End(TagEnd::Heading(below_the_page_s(level)))
            }
            // The language would become a class, and the alignments would become styles.
            Event::Start(Tag::CodeBlock(_)) => {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
            }
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),

            Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item) => {
                self.depth += 1;
                return (self.depth <= DEEPEST_BLOCK).then_some(event);
            }
            Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item) => {
                self.depth -= 1;
                if self.depth < DEEPEST_BLOCK { event } else { Event::HardBreak }
            }
            other => other,
        })
    }

    fn open_link(&mut self, url: &str, label: &str) -> Event<'static> {
        let is_web = url.starts_with("https://") || url.starts_with("http://");
        let is_link = is_web && self.closings.is_empty();
        self.closings.push(if is_link { "</a>" } else { "</span>" });
        let url = html! { (url) }.into_string();
        own_markup(if is_link {
            format!(r#"<a href="{url}" title="{url}" target="_blank" rel="noreferrer">{label}"#)
        } else {
            format!(r#"<span class="unlinked" title="{url}">{label}"#)
        })
    }
}

fn own_markup<'t>(markup: impl Into<CowStr<'t>>) -> Event<'t> {
    Event::InlineHtml(markup.into())
}

/// The first two levels are the page's own.
fn below_the_page_s(level: HeadingLevel) -> HeadingLevel {
    if level <= HeadingLevel::H2 { HeadingLevel::H3 } else { HeadingLevel::H4 }
}
