//! A Parquet file for each table.

use crate::Failure;
use crate::report::Report;
use agentscroll::tables::{TableName, Tables};
use agentscroll::{History, Redactions};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use std::collections::HashMap;
use std::io;
use std::path::Path;

/// A row group is held in memory until it has this size.
const GROUP_BYTES: usize = 32 << 20;

pub fn write(
    history: &History,
    tables: &Tables,
    folder: &Path,
    report: &mut Report,
) -> Result<Redactions, Failure> {
    let at = |error: io::Error| io::Error::other(format!("{}: {error}", folder.display()));
    std::fs::create_dir_all(folder).map_err(at)?;
    // An export that fails leaves the files of an earlier one as they are.
    let mut writers = HashMap::new();
    for &name in TableName::ALL {
        let file = tempfile::NamedTempFile::new_in(folder).map_err(at)?;
        let options =
            WriterProperties::builder().set_compression(Compression::ZSTD(<_>::default()));
        let writer = ArrowWriter::try_new(file, name.schema(), Some(options.build()));
        writers.insert(name, writer.map_err(io::Error::from)?);
    }
    let (mut batches, mut is_empty) = (tables.batches(TableName::ALL), true);
    for item in &mut batches {
        let (name, batch) = item?;
        let Some(writer) = writers.get_mut(&name) else { continue };
        is_empty = false;
        writer.write(&batch).map_err(io::Error::from)?;
        if writer.memory_size() > GROUP_BYTES {
            writer.flush().map_err(io::Error::from)?;
        }
    }
    report.problems(batches.diagnostics());
    let finish = |(name, writer): (_, ArrowWriter<_>)| Ok((name, writer.into_inner()?));
    for (name, file) in writers.into_iter().map(finish).collect::<io::Result<Vec<_>>>()? {
        file.persist(folder.join(format!("{name}.parquet"))).map_err(|it| at(it.error))?;
    }
    if is_empty {
        report.nothing_found(history)?;
    }
    Ok(batches.redactions().clone())
}
