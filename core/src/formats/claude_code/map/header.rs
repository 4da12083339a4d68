//! What lines tell about their session.

use super::tree::Tree;
use crate::container::hash;
use crate::formats::claude_code::layout::Summaries;
use crate::formats::claude_code::{Envelope, ForkedFrom, Record};
use crate::formats::support::{MAIN, Sink};
use crate::model::{Cost, Fork, Git, Message, Result, Role, Timestamp, Tokens, Usage, UsageScope};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub(super) struct Header {
    custom_title: Option<String>,
    ai_title: Option<String>,
    agent_name: Option<String>,
    summaries: Vec<(u64, String)>,
    /// The last running cost of each run, by its start.
    costs: BTreeMap<Option<Timestamp>, f64>,
    pub has_main_line: bool,
    /// A line of the main chat has had this session's id.
    has_own_line: bool,
}

impl Header {
    /// A subagent's file adds nothing to this.
    pub(super) fn for_subagent(&self) -> Self {
        Self { has_main_line: self.has_main_line, ..Self::default() }
    }

    /// Takes in a line from outside the tree.
    pub(super) fn metadata(&mut self, record: Record<'_>, out: &mut Sink<'_>) {
        let set = |slot: &mut Option<String>, value: Option<Cow<'_, str>>| {
            // An empty value takes an earlier one back.
            if let Some(value) = value {
                *slot = (!value.trim().is_empty()).then(|| value.into_owned());
            }
        };
        match record {
            Record::Title(line) => {
                set(&mut self.custom_title, line.custom_title());
                set(&mut self.ai_title, line.ai_title());
                set(&mut self.agent_name, line.agent_name());
            }
            Record::Summary(line) => {
                let leaf = line.leaf_uuid().map(|uuid| hash(uuid.undecoded()));
                self.summaries.extend(leaf.zip(line.summary().map(Cow::into_owned)));
            }
            Record::Workspace(line) => {
                set(&mut out.header.cwd, line.relocated_cwd());
                set(
                    &mut out.header.project,
                    line.worktree_session().and_then(|tree| tree.original_cwd()),
                );
            }
            Record::CostState(line) => {
                self.costs.extend(line.total_cost_usd().map(|cost| (line.start_time(), cost)))
            }
            Record::QueueOperation(line) if out.header.created_at.is_none() => {
                out.header.created_at = line.envelope().timestamp();
            }
            _ => {}
        }
    }

    /// Takes in the first line of a chat, and each prompt of the main one.
    pub(super) fn envelope(&mut self, line: Envelope<'_>, main: bool, out: &mut Sink<'_>) {
        let header = &mut out.header;
        if !main && self.has_main_line {
            return;
        }
        header.cwd = header.cwd.take().or_else(|| line.cwd().map(Cow::into_owned));
        header.git = Git::known(line.git_branch(), None, None).or(header.git.take());
        header.agent_version = line.version().map(Cow::into_owned).or(header.agent_version.take());
        if let Some(entrypoint) = line.entrypoint().filter(|_| header.client.is_none()) {
            let background = line.session_kind().is_some_and(|kind| kind == "bg");
            header.interactive = Some(!entrypoint.starts_with("sdk") && !background);
            header.client = Some(entrypoint.into());
        }
        self.has_main_line |= main;
        // A resume in 1.0 starts a new file with the old lines, old session ids and all.
        if main
            && !self.has_own_line
            && let Some(id) = line.session_id()
        {
            self.has_own_line = id == header.id;
            if !self.has_own_line && line.forked_from().is_none() {
                header.forked_from = Some(Fork::of(&header.agent, &id));
            }
        }
    }

    /// Takes in a line that an explicit fork copied. The last one is where the fork branches off.
    pub(super) fn forked(original: ForkedFrom<'_>, out: &mut Sink<'_>) {
        let key = original.session_id().map(|id| format!("{}:{id}", out.header.agent));
        let message_id = original.message_uuid().map(Cow::into_owned);
        out.header.forked_from = Some(Fork { key, message_id });
    }

    pub(super) fn lacks_title(&self) -> bool {
        self.custom_title.is_none() && self.ai_title.is_none()
    }

    pub(super) fn finish(
        self,
        tree: &Tree,
        elsewhere: Option<&Summaries>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let own =
            self.summaries.iter().filter_map(|(leaf, title)| Some((tree.find(*leaf)?, title)));
        let placed = own.chain(elsewhere.and_then(|found| tree.latest_in(&found.0)));
        let summary = placed.max_by_key(|(node, _)| *node).map(|(_, title)| title.clone());
        let header = &mut out.header;
        header.title = self.custom_title.or(self.ai_title).or(summary).or(self.agent_name);
        let folder = header.project.as_ref().or(header.cwd.as_ref());
        let repository = ["/.claude/worktrees/", "\\.claude\\worktrees\\"]
            .iter()
            .find_map(|marker| Some(folder?.split_once(marker)?.0.to_owned()));
        header.project = repository.or(header.project.take());

        // The tokens of these totals are on the messages already. A run that cost nothing must not
        // make an empty session look used.
        for (start, amount) in self.costs.into_iter().filter(|(_, amount)| *amount > 0.0) {
            let id = format!("cost-{}", start.map_or(0, Timestamp::as_millis));
            let mut message = Message::new(Role::System, &id, out.header.updated_at);
            message.origin_key = start.map(|_| id);
            let tokens = Tokens { costs: vec![Cost::usd(amount)], ..Tokens::default() };
            message.usage.push(Usage::new(UsageScope::Run, tokens));
            out.message(MAIN, message)?;
        }
        Ok(())
    }
}
