//! The native half of the Python package. Values cross as JSON, which the Python half dresses in
//! classes, and tables as Arrow streams.

mod buffer;
mod ccreq;
mod error;
mod file;
mod history;
mod index;
mod job;
mod redact;
mod table;
mod watch;

/// Ranges of bytes, which are in order, as ranges of characters.
fn in_characters(
    text: &str,
    ranges: impl IntoIterator<Item = std::ops::Range<usize>>,
) -> Vec<(usize, usize)> {
    let (mut counted, mut characters) = (0, 0);
    let mut index = |at: usize| {
        characters += text[std::mem::replace(&mut counted, at)..at].chars().count();
        characters
    };
    ranges.into_iter().map(|range| (index(range.start), index(range.end))).collect()
}

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        ccreq::{
            build_chat_uri, build_uri, entries, find_uris, parse_chat_uri, parse_entry,
            parse_output_line, parse_uri, render_entry, replay,
        },
        file::{agents, fetch, file},
        history::history,
        index::{highlight, index, index_path},
        job::Job,
        redact::Redactor,
        table::Table,
        watch::{follow, watch},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The JSON Schema of the types of each generated module.
    #[cfg(feature = "schema")]
    #[pyo3::pyfunction]
    fn _schemas() -> String {
        use agentscroll::formats::ccreq::{OutputLine, Parsed};
        use agentscroll::{Diagnosis, Event, Listing, Source, Update, UsageReport};
        use agentscroll::{IndexStatus, IndexUpdate, Passage, SearchResults};
        type Read = (Event, Listing, Source, Diagnosis, UsageReport, Update);
        type Indexed = (SearchResults, Passage, IndexUpdate, IndexStatus);
        let generator =
            || schemars::generate::SchemaSettings::default().for_serialize().into_generator();
        let model = generator().into_root_schema_for::<(Read, Indexed)>();
        let ccreq = generator().into_root_schema_for::<(Parsed, OutputLine)>();
        serde_json::json!({ "model": model, "ccreq": ccreq }).to_string()
    }
}
