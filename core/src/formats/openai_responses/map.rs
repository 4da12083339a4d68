use super::schema::{Block, Call, Content, Image};
use crate::container::json::{List, Text};
use crate::formats::support::{media, tools};
use crate::model::{Attachment, Detail, Part, RawJson, ToolCall};
use std::borrow::Cow;

impl<'a> Content<'a> {
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        let (list, one) = match self {
            Self::Text(_) => (None, None),
            Self::Blocks(list) => (Some(list), None),
            Self::Block(block) => (None, Some(block)),
        };
        List::each(list).chain(one)
    }

    /// Each piece of prose.
    pub(crate) fn texts(self) -> impl Iterator<Item = Text<'a>> {
        let bare = if let Self::Text(text) = self { Some(text) } else { None };
        bare.into_iter()
            .chain(self.blocks().filter_map(|block| block.text().or_else(|| block.refusal())))
    }

    pub(crate) fn join(self, separator: &str) -> String {
        let joined = self
            .texts()
            .map(Text::get)
            .reduce(|all, next| (all.into_owned() + separator + &next).into());
        joined.unwrap_or_default().into_owned()
    }

    pub(crate) fn attachments(self) -> impl Iterator<Item = Part> {
        self.blocks().filter_map(|block| {
            let name = block.filename().map(Cow::into_owned);
            let attachment = block
                .image_url()
                .map(media::from_url)
                .or_else(|| name.as_ref().map(|_| Attachment::default()));
            Some(Part::Attachment(Attachment { name, ..attachment? }))
        })
    }
}

pub(crate) fn image(image: Image<'_>) -> Part {
    let name = image.revised_prompt().map(Cow::into_owned);
    Part::Attachment(Attachment {
        name,
        ..image.result().map(|data| media::from_base64(data, None::<String>)).unwrap_or_default()
    })
}

/// A built-in tool has no name but its item's type. The input is left out of a summary.
pub(crate) fn call(call: Call<'_>, detail: Detail) -> ToolCall {
    let kind = || call.json().peek::<Cow<'_, str>>("type").unwrap_or_default();
    let name = call.name().unwrap_or_else(|| kind().trim_end_matches("_call").to_owned().into());
    let input = match (call.input(), call.arguments().or_else(|| call.action())) {
        _ if detail == Detail::Summary => RawJson::null(),
        (Some(text), _) => text.json().to_raw_json(),
        (None, Some(json)) => json.to_arguments(),
        (None, None) => RawJson::null(),
    };
    let mut mapped =
        tools::call(call.call_id().or_else(|| call.id()).unwrap_or_default(), &name, input);
    if let Some(server) = call.namespace().as_deref().and_then(|space| space.strip_prefix("mcp__"))
    {
        mapped.category = crate::model::ToolCategory::Mcp;
        mapped.mcp_server = Some(server.trim_end_matches('_').to_owned());
    }
    mapped
}
