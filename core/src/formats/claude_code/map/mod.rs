//! Lines to messages, in one pass. Only the lines of the response at hand are held.

mod header;
mod lane;
mod prompt;
mod subagents;
mod tools;
mod transcript;
mod tree;

use super::layout;
use crate::container::Input;
use crate::formats::support::Sink;
use crate::model::Result;
use header::Header;
use std::path::PathBuf;
use std::sync::Arc;
use subagents::Subagents;
use transcript::Transcript;

pub(super) fn session(first: &Input, others: &[PathBuf], out: &mut Sink<'_>) -> Result<()> {
    let (mut header, mut subagents) = (Header::default(), Arc::<Subagents>::default());
    let tree = Transcript::read(first, &mut header, &mut subagents, out)?;
    for path in others {
        let input = out.cx.open_file(path);
        let mut own = header.for_subagent();
        let outcome =
            input.and_then(|input| Transcript::read(&input, &mut own, &mut subagents, out));
        out.tolerate(outcome)?;
    }
    Arc::unwrap_or_clone(subagents).link_all(out);
    let folder = first.path().and_then(|path| path.parent()).filter(|_| out.cx.companions);
    let summaries =
        folder.filter(|_| header.lacks_title()).map(|folder| layout::summaries_in(folder, out.cx));
    header.finish(&tree, summaries.as_deref(), out)
}
