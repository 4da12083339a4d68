//! What tools are for, by the names that agents give them.

use crate::container::json::{Document, Str};
use crate::model::{Detail, RawJson, ToolCall, ToolCategory, ToolResult, ToolStatus};

/// Names are compared in lower case and without separators, so `read_file` covers `ReadFile`.
pub(crate) fn category(name: &str) -> ToolCategory {
    if name.starts_with("mcp_") {
        return ToolCategory::Mcp;
    }
    let mut buffer = [0; 32];
    let letters =
        name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let len = buffer.iter_mut().zip(letters).map(|(slot, letter)| *slot = letter).count();
    by_letters(std::str::from_utf8(&buffer[..len]).unwrap_or_default())
}

#[rustfmt::skip]
fn by_letters(name: &str) -> ToolCategory {
    match name {
        "bash" | "bashoutput" | "commandstatus" | "containerexec" | "createandruntask" | "exec"
        | "execcommand" | "execshell" | "execshellwait" | "executebash" | "executecmd"
        | "executecommand" | "getterminaloutput" | "jobkill" | "joboutput" | "killbash"
        | "killshell" | "listbash" | "localshell" | "powershell" | "process" | "pwsh" | "readbash"
        | "readpowershell" | "runbash" | "runcommand" | "runcommands" | "runinterminal"
        | "runshellcommand" | "runtask" | "runterminalcmd" | "runterminalcommand"
        | "runterminalcommandv2" | "sendcommandinput" | "shell" | "shellcommand" | "stopbash"
        | "stoppowershell" | "taskshellstart" | "terminal" | "writebash" | "writepowershell"
        | "writestdin"
        => ToolCategory::Shell,
        "fsread" | "notebookread" | "read" | "readcurrentlyopenfile" | "readfile" | "readfilerange"
        | "readfiles" | "readfilev2" | "readimage" | "readmanyfiles" | "readmediafile"
        | "readnotebookcelloutput" | "view" | "viewcodeitem" | "viewfile" | "viewfileoutline"
        | "viewimage"
        => ToolCategory::Read,
        "applydiff" | "applypatch" | "astedit" | "create" | "createfile" | "createnewfile"
        | "deletefile" | "edit" | "editexistingfile" | "editfile" | "editfiles" | "editfilev2"
        | "editnotebookfile" | "editor" | "fsappend" | "fswrite" | "insertcontent"
        | "inserteditintofile" | "multiedit" | "multireplacefilecontent"
        | "multireplacestringinfile" | "notebookedit" | "patch" | "patchfile" | "replace"
        | "replacefilecontent" | "replaceinfile" | "replacestringinfile" | "searchandreplace"
        | "searchreplace" | "singlefindandreplace" | "strreplace" | "strreplacebasededittool"
        | "strreplaceeditor" | "strreplacefile" | "write" | "writefile" | "writetofile"
        => ToolCategory::Edit,
        "astgrep" | "codebasesearch" | "fileglobsearch" | "filesearch" | "find" | "findbyname"
        | "finder" | "findfiles" | "findpath" | "glob" | "globfilesearch" | "grep" | "grepfiles"
        | "grepsearch" | "listcodedefinitionnames" | "listcodeusages" | "listdir" | "listdirectory"
        | "listdirv2" | "listfiles" | "ls" | "readdirectory" | "rg" | "ripgrep"
        | "ripgreprawsearch" | "searchcodebase" | "searchfilecontent" | "searchfiles"
        | "searchworkspacesymbols" | "semanticsearch" | "testsearch" | "tree"
        => ToolCategory::Search,
        "browseraction" | "fetch" | "fetchurl" | "fetchurlcontent" | "fetchwebcontent"
        | "fetchwebpage" | "githubrepo" | "googlewebsearch" | "readurlcontent" | "readwebpage"
        | "searchweb" | "webextract" | "webfetch" | "websearch" | "xsearch"
        => ToolCategory::Web,
        "agent" | "agentspawn" | "closeagent" | "delegatetask" | "delegatetoagent"
        | "executionsubagent" | "invokeagent" | "invokesubagent" | "newtask" | "runsubagent"
        | "runsubagent2" | "searchsubagent" | "sendinput" | "sessionsspawn" | "spawnagent"
        | "spawnsubagent" | "subagent" | "task" | "taskv2" | "usesubagent" | "usesubagents"
        | "waitagent" | "workflow"
        => ToolCategory::Agent,
        "accessmcpresource" | "callmcptool" | "usemcptool"
        => ToolCategory::Mcp,
        _ => ToolCategory::Other,
    }
}

/// Whether a mapping must emit a call. A summary needs those that start subagents, and those whose
/// id may come again, such as `call_0`, since they decide its suffix.
pub(crate) fn is_kept(detail: Detail, category: ToolCategory, id: Option<&str>) -> bool {
    detail >= Detail::Text || category == ToolCategory::Agent || id.is_none_or(|id| id.len() < 16)
}

/// A call, with what its name tells. `mcp__server__tool` names a server.
pub(crate) fn call(id: impl Into<String>, name: &str, input: RawJson) -> ToolCall {
    let mcp_server = name.strip_prefix("mcp__").and_then(|rest| rest.split("__").next());
    ToolCall {
        mcp_server: mcp_server.map(str::to_owned),
        ..ToolCall::new(id, name, category(name), input)
    }
}

impl ToolCall {
    /// The first of these arguments that is a string.
    pub(crate) fn argument(&self, keys: &[&str]) -> Option<String> {
        let input = Document::parse(self.input.as_str().into()).ok()?;
        keys.iter().find_map(|key| input.root().peek::<Str<'_>>(key)).map(String::from)
    }
}

impl ToolResult {
    pub(crate) fn new(
        call_id: impl Into<String>,
        text: impl Into<String>,
        failed: Option<bool>,
    ) -> Self {
        let status = failed.map(|failed| if failed { ToolStatus::Error } else { ToolStatus::Ok });
        Self { call_id: call_id.into(), text: text.into(), status, ..Self::default() }
    }

    /// A command's exit code decides its status, whatever the vendor's own flag says.
    pub(crate) fn exited(&mut self, code: Option<i64>) {
        let Some(code) = code else { return };
        self.exit_code = Some(code);
        match (code, self.status) {
            (_, Some(ToolStatus::Denied | ToolStatus::Cancelled)) | (0, Some(_)) => {}
            (0, None) => self.status = Some(ToolStatus::Ok),
            _ => self.status = Some(ToolStatus::Error),
        }
    }
}
