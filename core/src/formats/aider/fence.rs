//! Follows code fences, line by line.

/// What aider has the model use when the files themselves hold backticks.
const TAGS: [&str; 5] = ["source", "code", "pre", "codeblock", "sourcecode"];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Fence {
    #[default]
    Closed,
    Ticks(usize),
    Tag(&'static str),
}

impl Fence {
    pub(super) fn is_open(self) -> bool {
        self != Self::Closed
    }

    /// Whether a line could open or close a fence.
    pub(super) fn is_edge(line: &str) -> bool {
        Self::Closed.step(line) || TAGS.iter().any(|tag| Self::Tag(tag).step(line))
    }

    /// True if the line opens or closes this fence.
    pub(super) fn step(&mut self, line: &str) -> bool {
        let line = line.trim();
        let rest = line.trim_start_matches('`');
        let ticks = line.len() - rest.len();
        let tag = line.strip_prefix('<').and_then(|it| it.split_once('>'));
        let tag = tag.filter(|(_, language)| !language.contains('<')).map_or("", |(tag, _)| tag);
        let next = match *self {
            Self::Closed if ticks >= 3 && !rest.contains('`') => Self::Ticks(ticks),
            Self::Closed => TAGS.into_iter().find(|it| *it == tag).map_or(Self::Closed, Self::Tag),
            Self::Ticks(open) if ticks >= open && rest.is_empty() => Self::Closed,
            Self::Tag(open) if tag.strip_prefix('/') == Some(open) => Self::Closed,
            open => open,
        };
        std::mem::replace(self, next) != next
    }
}
