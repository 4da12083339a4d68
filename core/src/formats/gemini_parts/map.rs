use super::schema::{self, FunctionResponse, Parts, Piece, UsageMetadata};
use crate::container::json::{List, Text};
use crate::formats::support::media;
use crate::model::{Attachment, Detail, Part, Tokens, Usage, UsageScope};
use std::borrow::Cow;

impl<'a> Piece<'a> {
    pub(crate) fn part(self) -> Option<schema::Part<'a>> {
        if let Self::Part(part) = self { Some(part) } else { None }
    }

    /// Its text, unless that is reasoning.
    pub(crate) fn prose(self) -> Option<Text<'a>> {
        match self {
            Self::Text(text) => Some(text),
            Self::Part(part) => part.text().filter(|_| part.thought() != Some(true)),
        }
    }
}

impl<'a> Parts<'a> {
    /// The pieces of content that may be absent.
    pub(crate) fn each(parts: Option<Self>) -> impl Iterator<Item = Piece<'a>> + Clone {
        let (many, one) = match parts {
            Some(Self::Many(many)) => (Some(many), None),
            Some(Self::One(one)) => (None, Some(one)),
            None => (None, None),
        };
        List::each(many).chain(one)
    }

    pub(crate) fn prose(parts: Option<Self>) -> impl Iterator<Item = Text<'a>> {
        Self::each(parts).filter_map(Piece::prose)
    }

    pub(crate) fn text(parts: Option<Self>) -> String {
        Self::prose(parts).map(Text::get).collect()
    }

    pub(crate) fn responses(parts: Option<Self>) -> impl Iterator<Item = FunctionResponse<'a>> {
        Self::each(parts).filter_map(|piece| piece.part()?.function_response())
    }
}

impl FunctionResponse<'_> {
    pub(crate) fn failed(self) -> bool {
        self.response().and_then(|it| it.get("error")).is_some_and(|error| !error.is_null())
    }

    pub(crate) fn text(self) -> String {
        let Some(response) = self.response() else { return String::new() };
        let key = if self.failed() { "error" } else { "output" };
        let value = response.get(key).unwrap_or(response);
        value.as_str().map_or_else(|| value.to_raw_json().to_string(), Cow::into_owned)
    }
}

/// Adds the prose or reasoning of a response, which is stored in the fragments that were streamed.
pub(crate) fn push_said(piece: Piece<'_>, detail: Detail, parts: &mut Vec<Part>) {
    if detail == Detail::Summary {
        return;
    }
    match (piece.prose(), piece.part().and_then(|part| part.text()), parts.last_mut()) {
        (Some(next), _, Some(Part::Text { text }))
        | (None, Some(next), Some(Part::Reasoning { text })) => text.push_str(&next.get()),
        (Some(prose), ..) => parts.extend(Part::text(prose.get())),
        (None, thought, _) => parts.extend(thought.and_then(|it| Part::reasoning(it.get()))),
    }
}

/// Adds what is neither text, a call nor its answer.
pub(crate) fn push_rest(piece: Piece<'_>, detail: Detail, parts: &mut Vec<Part>) {
    const ELSEWHERE: [&str; 4] = ["text", "functionCall", "functionResponse", "thoughtSignature"];
    let Some(part) = piece.part() else { return };
    let json = part.json();
    if let Some(file) = part.inline_data().or_else(|| part.file_data()) {
        let stored = file.data().filter(|_| detail == Detail::Full);
        parts.push(Part::Attachment(Attachment {
            name: file.display_name().map(Cow::into_owned),
            media_type: file.mime_type().map(Cow::into_owned),
            uri: file.file_uri().map(Cow::into_owned),
            ..stored.map(|data| media::from_base64(data, None::<String>)).unwrap_or_default()
        }));
    } else if !ELSEWHERE.iter().any(|key| json.has(key))
        && let Some(member) = json.children().find(|member| member.key() != "thought")
    {
        if part.executable_code().or(part.code_execution_result()).is_none() {
            json.note_unknown("content part", "type");
        }
        parts.extend((detail == Detail::Full).then(|| json.to_other(member.key())));
    }
}

/// The API's counters, under whatever names an agent stores them.
pub(crate) struct Counters {
    pub prompt: Option<u64>,
    pub cached: Option<u64>,
    pub candidates: Option<u64>,
    pub thoughts: Option<u64>,
    pub tool_prompt: Option<u64>,
    pub total: Option<u64>,
}

impl From<UsageMetadata<'_>> for Counters {
    fn from(usage: UsageMetadata<'_>) -> Self {
        Self {
            prompt: usage.prompt_token_count(),
            cached: usage.cached_content_token_count(),
            candidates: usage.candidates_token_count(),
            thoughts: usage.thoughts_token_count(),
            tool_prompt: usage.tool_use_prompt_token_count(),
            total: usage.total_token_count(),
        }
    }
}

impl Counters {
    /// Google counts thoughts beside the candidates, and other back ends among them. The total
    /// tells which; `beside` is the answer where there is none.
    pub(crate) fn usage(self, beside: bool) -> Option<Usage> {
        let sum =
            |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        let input = sum(self.prompt, self.tool_prompt);
        let total = self.total.filter(|total| *total > 0);
        let beside = total.map_or(beside, |total| Some(total) > sum(input, self.candidates));
        let tokens = Tokens {
            input,
            cache_read: self.cached,
            output: sum(self.candidates, self.thoughts.filter(|_| beside)),
            reasoning: self.thoughts,
            ..Tokens::default()
        };
        (!tokens.is_empty()).then(|| Usage {
            context_tokens: self.prompt,
            ..Usage::new(UsageScope::Call, tokens.without_cached_input())
        })
    }
}
