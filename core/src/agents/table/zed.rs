use super::{Agent, Evidence, Layout, Os, Root};
use crate::formats::zed::Zed;

pub(super) const ROWS: &[Agent] = &[Agent {
    id: "zed",
    name: "Zed",
    layouts: &[Layout::new(
        &Zed,
        &[
            Root::variable("FLATPAK_XDG_DATA_HOME", "zed/threads").on(Os::Linux),
            Root::local("zed/threads").on(Os::Linux),
            Root::home(".var/app/dev.zed.Zed*/data/zed/threads").on(Os::Linux),
            Root::local("Zed/threads").on(Os::Mac),
            Root::local("Zed/threads").on(Os::Windows),
        ],
        &["threads.db", "threads-db.*.mdb/data.mdb"],
    )],
    generations: "threads without a version, 0.1.0 to 0.3.0, and shared threads",
    evidence: Evidence::Descriptions,
}];
