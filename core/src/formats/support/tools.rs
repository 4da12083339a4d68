//! What tools are for, by the names that agents give them.

use crate::model::{RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus};

/// Names are compared in lower case and without separators, so `read_file` covers `ReadFile`.
pub(crate) fn category(name: &str) -> ToolCategory {
    if name.starts_with("mcp_") {
        return ToolCategory::Mcp;
    }
    let mut buffer = [0; 32];
    let letters =
        name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let len = buffer.iter_mut().zip(letters).map(|(slot, letter)| *slot = letter).count();
    match std::str::from_utf8(&buffer[..len]).unwrap_or_default() {
        "bash" | "bashoutput" | "containerexec" | "createandruntask" | "exec" | "execcommand"
        | "getterminaloutput" | "killshell" | "localshell" | "powershell" | "runinterminal"
        | "runshellcommand" | "runtask" | "shell" | "shellcommand" | "writestdin" => {
            ToolCategory::Shell
        }
        "notebookread" | "read" | "readfile" | "readnotebookcelloutput" | "viewimage" => {
            ToolCategory::Read
        }
        "applypatch"
        | "createfile"
        | "edit"
        | "editfile"
        | "editfiles"
        | "editnotebookfile"
        | "inserteditintofile"
        | "multiedit"
        | "multireplacestringinfile"
        | "notebookedit"
        | "replacestringinfile"
        | "write" => ToolCategory::Edit,
        "filesearch"
        | "glob"
        | "grep"
        | "grepfiles"
        | "grepsearch"
        | "listcodeusages"
        | "listdir"
        | "ls"
        | "searchworkspacesymbols"
        | "semanticsearch"
        | "testsearch" => ToolCategory::Search,
        "fetchwebpage" | "githubrepo" | "webfetch" | "websearch" => ToolCategory::Web,
        "agent" | "closeagent" | "executionsubagent" | "runsubagent" | "runsubagent2"
        | "searchsubagent" | "sendinput" | "spawnagent" | "task" | "waitagent" | "workflow" => {
            ToolCategory::Agent
        }
        _ => ToolCategory::Other,
    }
}

/// A call, with what its name tells. `mcp__server__tool` names a server.
pub(crate) fn call(id: impl Into<String>, name: &str, input: RawJson) -> ToolCall {
    let mcp_server = name.strip_prefix("mcp__").and_then(|rest| rest.split("__").next());
    ToolCall {
        mcp_server: mcp_server.map(str::to_owned),
        ..ToolCall::new(id, name, category(name), input)
    }
}

impl ToolResult {
    /// A command's exit code decides its status, whatever the vendor's own flag says.
    pub(crate) fn exited(&mut self, code: i64) {
        self.exit_code = Some(code);
        match (code, self.status) {
            (_, Some(ToolStatus::Denied | ToolStatus::Cancelled)) | (0, Some(_)) => {}
            (0, None) => self.status = Some(ToolStatus::Ok),
            _ => self.status = Some(ToolStatus::Error),
        }
    }
}
