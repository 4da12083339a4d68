//! Separates what the person typed from what the client sends in their name.

use crate::model::Part;

const INJECTED: &[&str] = &[
    "environment_context",
    "goal_context",
    "hook_prompt",
    "image",
    "permissions",
    "recommended_plugins",
    "skill",
    "subagent_notification",
    "turn_aborted",
    "user_action",
    "user_instructions",
    "user_shell_command",
];

/// The text of one block of a user item.
pub(super) struct Block(pub String);

impl Block {
    /// The name of the element that the text opens with.
    fn tag(&self) -> Option<&str> {
        let rest = self.0.trim_start().strip_prefix('<')?.trim_start_matches('/');
        Some(&rest[..rest.find(['>', ' '])?]).filter(|tag| !tag.is_empty())
    }

    /// A label, if the client is known to write text that starts so.
    pub(super) fn injected(&self) -> Option<&str> {
        if self.0.starts_with("# AGENTS.md instructions") {
            return Some("AGENTS.md");
        }
        self.tag().filter(|tag| INJECTED.contains(tag))
    }

    /// A label, if the text is one element from start to end.
    fn wrapped(&self) -> Option<&str> {
        let name = self.0.trim_end().strip_suffix('>')?.rsplit_once("</")?.1;
        self.tag().filter(|tag| *tag == name && tag.contains('_'))
    }

    /// The working directory, which the oldest rollouts give only here.
    pub(super) fn cwd(&self) -> Option<&str> {
        self.tag().filter(|tag| *tag == "environment_context")?;
        let tagged =
            self.0.split_once("<cwd>").and_then(|(_, rest)| Some(rest.split_once("</cwd>")?.0));
        tagged.or_else(|| self.0.split_once("Current working directory: ")?.1.lines().next())
    }

    /// `confirmed` is the prompt that an event says was typed. `doubted` is set where one should
    /// have said so, and none did.
    pub(super) fn push_parts(&self, confirmed: Option<&str>, doubted: bool, parts: &mut Vec<Part>) {
        let text = self.0.as_str();
        let label = self.injected().or_else(|| self.wrapped());
        let vouched = confirmed.is_some_and(|typed| typed.trim() == text.trim());
        // Some builds send the event for their own context too.
        let always_injected = matches!(label, Some("environment_context" | "user_instructions"));
        if doubted || always_injected || (label.is_some() && !vouched) {
            return parts.extend(Part::context(text, label));
        }
        // The IDE extension and the desktop app put their context above the request.
        const REQUEST: &str = "## My request for Codex:";
        let wrapper = text.find(REQUEST).filter(|_| text.trim_start().starts_with('#'));
        match wrapper.map(|at| text.split_at(at + REQUEST.len())) {
            Some((context, typed)) => parts.extend(
                [Part::context(context, Some("ide")), Part::text(typed.trim())]
                    .into_iter()
                    .flatten(),
            ),
            None => parts.extend(Part::text(text)),
        }
    }
}
