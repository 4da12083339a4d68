//! The spellings of one model's name.

/// The providers whose price is the maker's own, and not a reseller's.
const MAKERS: &[&str] = &[
    "anthropic",
    "dashscope",
    "deepseek",
    "gemini",
    "minimax",
    "mistral",
    "moonshot",
    "openai",
    "xai",
    "zai",
];

#[derive(Debug, PartialEq)]
pub(super) struct Name {
    /// The same for every spelling: `claude-sonnet-4-5`.
    pub model: String,
    /// The snapshot: `20250929`.
    pub date: Option<String>,
    /// 0 without a provider, 1 with the maker, 2 with anyone else.
    pub distance: u8,
}

impl Name {
    pub(super) fn parse(text: &str) -> Self {
        let text = text.trim().to_lowercase();
        let (mut distance, mut name) = match text.rsplit_once('/') {
            Some((provider, name)) => (if MAKERS.contains(&provider) { 1 } else { 2 }, name),
            None => (0, &*text),
        };
        // Bedrock: `us.anthropic.claude-sonnet-4-5-20250929-v1:0`.
        if let Some((_, rest)) = name.split_once("anthropic.").or(name.split_once("openai.")) {
            let is_revision = |text: &str| text.split(':').all(is_number);
            let revised = rest.rsplit_once("-v").filter(|(_, revision)| is_revision(revision));
            (distance, name) = (2, revised.map_or(rest, |(name, _)| name));
        }
        let name = name.trim_end_matches("[1m]").trim_end_matches("@default");
        let mut words: Vec<_> = name.split(['-', '.', '_', ' ', '@']).collect();
        if words.first() == Some(&"claude") {
            // Thinking is a setting of these, and the family stands before or after the version.
            words.retain(|word| *word != "thinking");
            if let Some(at) = words.iter().skip(1).position(|word| !is_number(word)) {
                words[1..=at + 1].rotate_right(1);
            }
        }
        let date = [1, 3].into_iter().find_map(|count| {
            let start = words.len().checked_sub(count)?;
            let date = words[start..].concat();
            let is_date = date.len() == 8 && date.starts_with("20") && is_number(&date);
            is_date.then(|| words.truncate(start)).map(|()| date)
        });
        Self { model: words.join("-"), date, distance }
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
