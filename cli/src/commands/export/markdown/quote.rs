//! Markdown from a transcript, as a block quote that has no effect outside itself.

use crate::text;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

/// An escape changes how the text around it is read, which can uncover more.
const ROUNDS: usize = 8;

pub fn lines(body: &str) -> String {
    text::lines(body).fold(String::new(), |all, line| {
        all + if line.is_empty() { ">" } else { "> " } + &line + "\n"
    })
}

/// Lists, emphasis and code still render. HTML, images and definitions of links become text, and
/// headings rank below ours.
pub fn rendered(body: &str) -> Option<String> {
    // Tables and footnotes move the bounds of code, and a reader may or may not know them.
    let dialects = [Options::empty(), Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES];
    let mut quote = lines(body);
    for _ in 0..ROUNDS {
        let mut found = dialects.iter().map(|dialect| insertions(&quote, *dialect));
        let Some(insertions) = found.find(|it| !it.is_empty()) else { return Some(quote) };
        let (mut next, mut copied) = (String::new(), 0);
        for (at, insertion) in insertions {
            next.extend([&quote[copied..at], insertion]);
            copied = at;
        }
        quote = next + &quote[copied..];
    }
    None
}

/// What to insert where, in order.
fn insertions(quote: &str, dialect: Options) -> Vec<(usize, &'static str)> {
    let escape = |from: usize, mark| (from + quote[from..].find(mark).unwrap_or(0), "\\");
    let parser = Parser::new_ext(quote, dialect);
    let definitions = parser.reference_definitions().iter();
    let mut all: Vec<_> = definitions.map(|(_, link)| escape(link.span.start, '[')).collect();
    for (event, span) in parser.into_offset_iter() {
        let source = || quote[span.clone()].trim_end();
        all.extend(match event {
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => Some(escape(span.start, '<')),
            Event::Start(Tag::Image { .. }) => Some(escape(span.start, '[')),
            Event::Start(Tag::FootnoteDefinition(_)) => Some(escape(span.start, '[')),
            Event::Start(Tag::Link { dest_url, .. }) if is_script(&dest_url) => {
                Some((span.start, "\\"))
            }
            // A heading of several lines ends in its underline.
            Event::Start(Tag::Heading { .. }) if source().contains('\n') => {
                Some((span.start + source().trim_end_matches(['=', '-']).len(), "\\"))
            }
            Event::Start(Tag::Heading { level, .. }) if level <= HeadingLevel::H3 => {
                Some((escape(span.start, '#').0, "###"))
            }
            _ => None,
        });
    }
    all.sort_unstable();
    all
}

fn is_script(url: &str) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    let scheme: String = scheme.chars().filter(char::is_ascii_graphic).collect();
    ["javascript", "vbscript", "data"].iter().any(|name| scheme.eq_ignore_ascii_case(name))
}
