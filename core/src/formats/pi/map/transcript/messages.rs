//! Messages, by their role.

use super::Transcript;
use crate::container::json::{List, Text};
use crate::formats::pi;
use crate::formats::pi::map::{content, results, usage::usage};
use crate::formats::support::{MAIN, Sink, paths};
use crate::model::{Attachment, Detail, Message, MessageStatus, Part, Role, UsageScope};

impl Transcript {
    pub(super) fn message(&self, stored: pi::Message<'_>, message: &mut Message, out: &Sink<'_>) {
        let (detail, parts) = (out.cx.detail, &mut message.parts);
        let is_full = detail == Detail::Full;
        match stored {
            pi::Message::Assistant(it) => self.reply(it, message, detail),
            pi::Message::User(it) => {
                message.role = Role::User;
                let by_agent = self.chat == MAIN && it.attribution().as_deref() == Some("agent");
                if by_agent || it.synthetic() == Some(true) {
                    content::injected(it.content(), Some("agent"), detail, parts);
                } else {
                    content::prompt(&content::text(it.content()), parts);
                    content::media(it.content(), detail, parts);
                }
            }
            pi::Message::ToolResult(it) => {
                message.role = Role::Tool;
                message.usage.extend(usage(it.usage(), UsageScope::Run));
                if is_full {
                    results::push(it, self.cwd.as_deref(), parts);
                }
                content::media(it.content(), detail, parts);
            }
            pi::Message::System(it) => {
                content::injected(it.content(), stored.tag().as_deref(), detail, parts);
                parts.extend(is_full.then(|| content::sections(it)).into_iter().flatten());
            }
            pi::Message::Custom(it) => {
                content::injected(it.content(), it.custom_type().as_deref(), detail, parts);
                if let Some(typed) = content::typed_skill(it) {
                    message.role = Role::User;
                    parts.push(typed);
                }
            }
            pi::Message::Execution(it) => {
                message.role = Role::User;
                parts.extend(
                    is_full.then(|| content::execution(it, stored.tag().as_deref())).flatten(),
                );
            }
            pi::Message::FileMention(it) => {
                message.role = Role::User;
                parts.extend(List::each(it.files().filter(|_| is_full)).map(|file| {
                    let uri = file.path().map(|path| paths::resolve(self.cwd.as_deref(), &path));
                    Part::Attachment(Attachment { uri, ..Attachment::default() })
                }));
            }
            pi::Message::CompactionSummary(it) | pi::Message::BranchSummary(it) => {
                message.usage.extend(usage(it.usage(), UsageScope::Call));
                let summary = it.summary().filter(|_| is_full).map(Text::get);
                parts.extend(match stored {
                    pi::Message::CompactionSummary(_) => Some(Part::compaction(summary)),
                    _ => summary.and_then(|text| Part::context(text, Some("branch_summary"))),
                });
            }
            pi::Message::Unknown(json) => {
                let role = stored.note_unknown();
                parts.extend(is_full.then(|| json.to_other(role)));
            }
        }
    }

    fn reply(&self, reply: pi::AssistantMessage<'_>, message: &mut Message, detail: Detail) {
        message.role = Role::Assistant;
        message.model = reply.response_model().or_else(|| reply.model()).map(String::from);
        message.duration_ms =
            reply.duration_ms().or_else(|| reply.duration()).map(|it| it.round() as u64);
        message.error = reply.error_message().map(String::from);
        message.status = reply.stop_reason().map(|reason| match &*reason {
            "error" => MessageStatus::Error,
            "aborted" => MessageStatus::Cancelled,
            "deferred" | "pending" => MessageStatus::InProgress,
            _ => MessageStatus::Complete,
        });
        if let Some(mut usage) = usage(reply.usage(), UsageScope::Call) {
            usage.model.clone_from(&message.model);
            usage.provider = reply.provider().map(String::from);
            let provider = usage.provider.as_deref().unwrap_or_default();
            let tier = self.tiers.iter().find(|(family, _)| provider.starts_with(family));
            usage.service_tier = tier.map(|(_, tier)| tier.clone());
            message.usage.push(usage);
        }
        content::reply(reply.content(), detail, &mut message.parts);
    }
}
