//! Headers, settings, bills and other records that hold no message.

use super::Transcript;
use crate::container::json::Str;
use crate::formats::pi::map::usage::usage;
use crate::formats::pi::{self, Record, ServiceTier, SystemPrompt, layout};
use crate::formats::support::{MAIN, Sink};
use crate::model::{Detail, DiagnosticCode, Fork, Git, Message, Part, Timestamp, UsageScope};

impl Transcript {
    /// True if `message` stands for the record.
    pub(super) fn entry(
        &mut self,
        record: Record<'_>,
        message: &mut Message,
        out: &mut Sink<'_>,
    ) -> bool {
        let owned = |text: Option<Str<'_>>| text.map(String::from);
        let (is_main, is_full) = (self.chat == MAIN, out.wants(Detail::Full));
        match record {
            Record::Usage(it) if it.cause().is_none_or(|cause| cause == "adjustment") => {
                message.usage.extend(usage(it.usage(), UsageScope::Call));
                for usage in &mut message.usage {
                    (usage.model, usage.provider) = (owned(it.model()), owned(it.provider()));
                }
            }
            Record::ChildUsage(it) => {
                message.usage.extend(usage(it.child_usage(), UsageScope::Run))
            }
            Record::ResetBoundary(it) => {
                message.parts.push(it.json().to_other("reset_boundary"));
                return true;
            }
            Record::SessionInit(it) => {
                if let Some(agent) = it.agent().filter(|_| !is_main) {
                    out.chat_mut(self.chat).agent_name = Some(agent.into());
                }
                let pieces = match it.system_prompt() {
                    Some(SystemPrompt::Whole(text)) => vec![text],
                    Some(SystemPrompt::Pieces(texts)) => texts.iter().collect(),
                    None => return false,
                };
                let pieces = pieces.into_iter().filter(|_| is_full);
                message
                    .parts
                    .extend(pieces.filter_map(|it| Part::context(it.get(), Some("system"))));
                return true;
            }
            Record::Header(it) if !self.has_header => {
                self.title = owned(it.title());
                let parent = it.parent_session().or_else(|| it.branched_from());
                self.open(it.timestamp(), it.cwd(), parent, out);
                if is_main {
                    out.header.git = it.git().and_then(git).or(out.header.git.take());
                    if let Some(more) = it.additional_directories() {
                        let folders = it.cwd().into_iter().chain(more.iter());
                        out.header.folders = folders.map(String::from).collect();
                    }
                }
            }
            Record::LibraryHeader(it) if !self.has_header => {
                let parent = it.parent_session_id().or_else(|| it.legacy_parent_session_path());
                self.open(it.created_at(), it.cwd(), parent, out);
            }
            Record::HeaderPatch(it) => {
                let patch = it.patch();
                self.title = owned(patch.and_then(pi::Header::title)).or(self.title.take());
                if let Some(cwd) = patch.and_then(pi::Header::cwd) {
                    self.move_to(&cwd, out);
                }
            }
            Record::TitleSlot(it) => self.slot_title = owned(it.title()),
            Record::TitleChange(it) => self.title = owned(it.title()),
            Record::SessionInfo(it) => self.title = owned(it.name()),
            Record::Fact(it) if it.fact().as_deref() == Some("name") => {
                self.title = owned(it.name())
            }
            Record::Lane(it) if it.lane().as_deref() == Some("main") => {
                self.move_leaf(it.leaf_id().as_deref())
            }
            Record::GitState(it) if is_main => out.header.git = it.git().and_then(git),
            Record::SessionState(it) if is_main => {
                out.header.archived =
                    it.state().and_then(pi::State::status).map(|it| it == "archived");
            }
            Record::ServiceTierChange(it) => {
                self.tiers = match it.service_tier() {
                    Some(ServiceTier::All(tier)) => vec![(String::new(), tier.get().into())],
                    Some(ServiceTier::ByFamily(tiers)) => {
                        tiers.iter().map(|(family, tier)| (family.into(), tier.into())).collect()
                    }
                    None => Vec::new(),
                };
            }
            Record::Message(it) if !it.json().has("message") => {
                it.json().note(DiagnosticCode::BadField, "a message entry has no message");
            }
            Record::Unknown(_) => drop(record.note_unknown()),
            _ => {}
        }
        !message.usage.is_empty()
    }

    fn open(
        &mut self,
        time: Option<Timestamp>,
        cwd: Option<Str<'_>>,
        parent: Option<Str<'_>>,
        out: &mut Sink<'_>,
    ) {
        self.has_header = true;
        if let Some(cwd) = cwd {
            self.move_to(&cwd, out);
        }
        let parent = parent.filter(|parent| !parent.is_empty());
        self.forked_at = self.forked_at.max(time.filter(|_| parent.is_some()));
        if self.chat == MAIN {
            out.header.created_at = time.or(out.header.created_at);
            if let Some(parent) = parent {
                let id = layout::parent_id(self.path.as_deref(), &parent, out.cx);
                out.header.forked_from = Some(Fork::of(out.cx.agent, &id));
            }
        }
    }

    fn move_to(&mut self, cwd: &str, out: &mut Sink<'_>) {
        self.cwd = Some(cwd.to_owned());
        if self.chat == MAIN || out.header.cwd.is_none() {
            out.header.cwd.clone_from(&self.cwd);
        }
    }
}

fn git(git: pi::Git<'_>) -> Option<Git> {
    Git::known(git.branch(), git.commit(), git.repo_url())
}
