//! How the files in the folder of one product and version belong together.

use super::xml::{self, Tag};
use super::{Chat, chats};
use crate::container::Input;
use crate::formats::support::{Context, file_name, paths, stem};
use crate::model::Result;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LOGS: &str = "aia-task-history";

/// The agents that keep a store of their own: the registry's name, and the id here.
const AGENTS: [(&str, &str); 8] = [
    ("claude-acp", "claude-code"),
    ("cline", "cline"),
    ("codex-acp", "codex"),
    ("devin", "devin"),
    ("github-copilot", "copilot-cli"),
    ("junie", "junie"),
    ("kilo", "kilo"),
    ("opencode", "opencode"),
];

pub(super) fn product(file: &Path) -> Option<&Path> {
    file.parent().filter(|folder| matches!(file_name(folder), "workspace" | LOGS))?.parent()
}

/// A file of a chat with an agent. The id comes from the store, so it must be a plain name.
pub(super) fn beside(product: &Path, uid: &str, extension: &str) -> Option<PathBuf> {
    let is_plain = uid.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_plain.then(|| product.join(LOGS).join(format!("{uid}.{extension}")))
}

/// The key of the session that the content of an `.agentsession` file names.
pub(super) fn twin(link: &str) -> Option<String> {
    let (agent, id) = link.trim().split_once(':').filter(|(_, id)| !id.is_empty())?;
    let agent = agent.strip_prefix("acp.registry.")?;
    AGENTS.iter().find(|(name, _)| *name == agent).map(|(_, agent)| format!("{agent}:{id}"))
}

/// The workspace file and the header of each chat, by its id. The read of a file reports its faults.
pub(super) fn index(product: &Path, cx: &Context) -> Arc<HashMap<String, (PathBuf, Chat)>> {
    cx.shared(product, || {
        let mut index = HashMap::new();
        for path in cx.list(&product.join("workspace")) {
            let is_xml = file_name(&path).ends_with(".xml");
            let Some(Ok(Some(input))) = is_xml.then(|| cx.companion(&path)) else { continue };
            let note = |mut chat: Chat| {
                chat.messages = Vec::new();
                index.extend(chat.uid.clone().map(|uid| (uid, (path.clone(), chat))));
            };
            chats::all(&input.without_progress(), note).ok();
        }
        index
    })
}

/// A workspace file reads the logs of its chats, so only the others stand alone.
pub(super) fn group(files: Vec<PathBuf>, cx: &Context) -> Vec<Vec<PathBuf>> {
    let wanted: HashSet<_> = files.iter().collect();
    let is_covered = |log: &Path| {
        let product = product(log).filter(|_| file_name(log).ends_with(".events"));
        let index = product.map(|product| index(product, cx));
        index.is_some_and(|it| it.get(stem(log)).is_some_and(|(file, _)| wanted.contains(file)))
    };
    files.iter().filter(|file| !is_covered(file)).map(|file| vec![file.clone()]).collect()
}

/// The folder of the project that a workspace file belongs to.
pub(super) fn project(workspace: &Input, cx: &Context) -> Result<Option<String>> {
    let product = workspace.path().and_then(product);
    let recent = product.map(|product| product.join("options").join("recentProjects.xml"));
    let recent = recent.map(|path| cx.shared(&path, || recent_projects(&path, cx)));
    let mut folder =
        recent.zip(workspace.path()).and_then(|(it, path)| it.get(stem(path)).cloned());
    if folder.is_none() {
        xml::tags(&workspace.without_progress(), |tag, at| {
            if let Tag::Open(tag) | Tag::Empty(tag) = tag
                && tag.name().0 == "project-root"
                && folder.is_none()
            {
                let url = at.value(&tag, "url").filter(|url| !url.contains("$PROJECT_DIR$"));
                folder = url.map(|url| match url.strip_prefix("file://") {
                    // The IDE leaves out the third slash before a drive or a macro.
                    Some(path) if !path.starts_with('/') => path.to_owned(),
                    _ => paths::from_uri(&url),
                });
            }
            Ok(())
        })?;
    }
    Ok(folder.map(|folder| expand(&folder, product)))
}

fn recent_projects(path: &Path, cx: &Context) -> HashMap<String, String> {
    let (mut projects, mut folder) = (HashMap::new(), None);
    let Some(input) = cx.optional(path) else { return projects };
    let outcome = xml::tags(&input.without_progress(), |tag, at| {
        let (Tag::Open(tag) | Tag::Empty(tag)) = tag else { return Ok(()) };
        match tag.name().0 {
            "entry" => folder = at.value(&tag, "key"),
            "RecentProjectMetaInfo" => {
                projects.extend(at.value(&tag, "projectWorkspaceId").zip(folder.take()))
            }
            _ => {}
        }
        Ok(())
    })
    .map(drop);
    // Without the list, the workspace file is asked.
    outcome.map(|()| projects).unwrap_or_default()
}

/// Replaces the IDE's macros by what the place of its folder tells.
fn expand(folder: &str, product: Option<&Path>) -> String {
    let home = product.and_then(Path::parent).and_then(|root| {
        let tails = [".config", "Library/Application Support", "AppData/Roaming"];
        let tail = tails.iter().find(|tail| root.parent().is_some_and(|it| it.ends_with(tail)))?;
        root.ancestors().nth(tail.split('/').count() + 1)?.to_str()
    });
    let mut folder = folder.replace("$USER_HOME$", home.unwrap_or("~"));
    if let Some(product) = product.and_then(Path::to_str) {
        folder = folder.replace("$APPLICATION_CONFIG_DIR$", product);
    }
    if folder.get(1..2) == Some(":") { folder.replace('/', "\\") } else { folder }
}
