//! What the person sent.

use super::{Participant, Range, Resource};
use crate::container::json::{Json, List, Str, Text};

either! {
    /// The `message` of a request.
    pub enum Prompt("a string or an object") {
        /// The oldest form.
        Plain(Text<'a>),
        /// The text and its parsed parts.
        Parsed(ParsedPrompt<'a>),
    }
}

tagged! {
    /// A stretch of a prompt.
    pub enum PromptPart("prompt part") by "kind" {
        Text(TextPart<'a>) = "text",
        Agent(AgentPart<'a>) = "agent",
        Command(CommandPart<'a>) = "subcommand" | "slash" | "prompt",
        Reference(ReferencePart<'a>) = "dynamic" | "var",
        Tool(ToolPart<'a>) = "tool" | "toolset",
    }
}

record! {
    /// A prompt and its parts.
    pub struct ParsedPrompt {
        /// The whole prompt.
        text: Text<'a>,
        parts: List<'a, PromptPart<'a>>,
    }

    /// Where a part lies in its prompt.
    pub struct PartPlace {
        range: Offsets<'a>,
        editor_range: Range<'a> = "editorRange",
    }

    /// UTF-16 offsets.
    pub struct Offsets {
        start: i64,
        end_exclusive: i64 = "endExclusive",
    }

    /// Plain words.
    pub struct TextPart extends place: PartPlace<'a> {
        text: Text<'a>,
    }

    /// `@participant`.
    pub struct AgentPart extends place: PartPlace<'a> {
        agent: Participant<'a>,
    }

    /// `/command`.
    pub struct CommandPart extends place: PartPlace<'a> {
        command: Json<'a>,
        slash_command: Json<'a> = "slashCommand",
        slash_prompt_command: Json<'a> = "slashPromptCommand",
        name: Str<'a>,
        display_text: Str<'a> = "displayText",
    }

    /// `#file` and the like.
    pub struct ReferencePart extends place: PartPlace<'a> {
        text: Str<'a>,
        id: Str<'a>,
        data: Json<'a>,
        full_name: Str<'a> = "fullName",
        model_description: Str<'a> = "modelDescription",
        is_file: bool = "isFile",
        is_directory: bool = "isDirectory",
    }

    /// `#tool`, or a set of tools.
    pub struct ToolPart extends place: PartPlace<'a> {
        tool_name: Str<'a> = "toolName",
        tool_id: Str<'a> = "toolId",
        id: Str<'a>,
        name: Str<'a>,
        tools: Json<'a>,
    }

    /// What goes with a prompt.
    pub struct VariableData {
        variables: Variables<'a>,
    }

    /// An attachment. Its kinds are an open set, and each uses some of these members.
    pub struct Variable {
        /// `file`, `image`, `promptFile`, `promptText`, `workspace`, `paste`, … Absent in old data.
        kind: Str<'a>,
        id: Str<'a>,
        name: Str<'a>,
        /// A URI, a location, a string, or an image with one member for each byte.
        value: Json<'a>,
        /// The oldest form of `value`.
        values: List<'a, Json<'a>>,
        full_name: Str<'a> = "fullName",
        model_description: Str<'a> = "modelDescription",
        range: Offsets<'a>,
        references: Json<'a>,
        /// 0 sent, 1 partly, 2 not at all, 3 over the limit of images.
        omitted_state: i64 = "omittedState",
        /// By the editor, not by the person.
        automatically_added: bool = "automaticallyAdded",
        is_file: bool = "isFile",
        is_selection: bool = "isSelection",
        enabled: bool,
        uri: Resource<'a>,
        mime_type: Str<'a> = "mimeType",
        is_pasted: bool = "isPasted",
        /// What was pasted.
        code: Text<'a>,
        language: Str<'a>,
        file_name: Str<'a> = "fileName",
        command: Json<'a>,
        output: Text<'a>,
        exit_code: i64 = "exitCode",
    }
}

either! {
    /// The attachments of a prompt.
    pub enum Variables("an array") {
        /// A list.
        List(List<'a, Variable<'a>>),
        /// The oldest data has an object here.
        Old(Json<'a>),
    }
}

impl<'a> Prompt<'a> {
    /// The whole prompt, in either form.
    pub fn text(self) -> Option<Text<'a>> {
        match self {
            Self::Plain(text) => Some(text),
            Self::Parsed(prompt) => prompt.text(),
        }
    }
}
