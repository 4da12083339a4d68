//! Markdown from a transcript, as a block quote that has no effect outside itself.

use crate::text;
use pulldown_cmark::CodeBlockKind::Fenced;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};
use std::ops::Range;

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
        let Some(insertions) = found.find(|it| *it != Some(Vec::new())) else { return Some(quote) };
        let (mut next, mut copied) = (String::new(), 0);
        for (at, insertion) in insertions? {
            next.extend([&quote[copied..at], insertion]);
            copied = at;
        }
        quote = next + &quote[copied..];
    }
    None
}

/// What to insert where, in order. `None` if readers disagree on where its code is.
fn insertions(quote: &str, dialect: Options) -> Option<Vec<(usize, &'static str)>> {
    let escape = |from: usize, mark| (from + quote[from..].find(mark).unwrap_or(0), "\\");
    let parser = Parser::new_ext(quote, dialect);
    let definitions = parser.reference_definitions().iter();
    let mut all: Vec<_> = definitions.map(|(_, link)| escape(link.span.start, '[')).collect();
    let (has_tags, mut is_code) = (quote.contains('<'), false);
    let is_rule = |line: &str| line.contains('|') && line.chars().all(|c| "|-:> \t".contains(c));
    let has_table = quote.lines().any(is_rule);
    // The end of the last word that was looked at for a URL.
    let mut seen = 0;
    for (event, span) in parser.into_offset_iter() {
        let source = || quote[span.clone()].trim_end();
        match &event {
            // Some take such a line for the head of a table.
            Event::Start(Tag::CodeBlock(Fenced(info))) if info.contains('|') => return None,
            Event::Code(_) if has_tags && has_table && source().contains(['\n', '|']) => {
                return None;
            }
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(_) => is_code = false,
            Event::Text(_) if has_tags && !is_code => {
                all.extend(bare_tags(quote, span.clone()).map(|at| (at, "\\")));
                let from = span.start.max(seen);
                let to = span.end.max(from);
                seen = to + quote[to..].find([' ', '\n']).unwrap_or(0);
                if quote[from..seen].split([' ', '\n']).any(swallows_markup) {
                    return None;
                }
            }
            _ => {}
        }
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
    Some(all)
}

/// Each `<` without an escape that some reader could take for the start of HTML.
fn bare_tags(quote: &str, span: Range<usize>) -> impl Iterator<Item = usize> {
    span.filter(|&at| {
        let opens = |next: char| next.is_ascii_alphabetic() || "/!?".contains(next);
        let escapes = || quote[..at].bytes().rev().take_while(|byte| *byte == b'\\').count();
        quote.as_bytes()[at] == b'<' && quote[at + 1..].starts_with(opens) && escapes() % 2 == 0
    })
}

/// GitHub makes a link of a bare URL, along with any escape or backtick in it.
fn swallows_markup(word: &str) -> bool {
    let url = [word.find("://"), word.find("www.")].into_iter().flatten().min();
    url.is_some_and(|start| word[start..].contains(['\\', '`', '[']))
}

fn is_script(url: &str) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    let scheme: String = scheme.chars().filter(char::is_ascii_graphic).collect();
    ["javascript", "vbscript", "data"].iter().any(|name| scheme.eq_ignore_ascii_case(name))
}
