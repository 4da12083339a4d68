//! A history as five flat tables in Arrow's memory format.
//!
//! The version of Arrow is 60. Name its types through [`arrow_array`] and [`arrow_schema`] here, so
//! that they are the same as the tables'.
//!
//! ```
//! use agentscroll::History;
//! use agentscroll::tables::arrow_array::{cast::AsArray, types::Float64Type};
//! use agentscroll::tables::TableName;
//!
//! # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
//! let usage = History::at(home).tables().read(TableName::Usage)?;
//! for batch in &usage.batches {
//!     let costs = batch["estimated_cost"].as_primitive::<Float64Type>();
//!     println!("${:.2}", costs.iter().flatten().sum::<f64>());
//! }
//! usage.diagnostics.iter().for_each(|problem| eprintln!("{problem}"));
//! # Ok::<(), agentscroll::Error>(())
//! ```

mod column;
mod fill;
mod schema;

pub use {arrow_array, arrow_schema};

use crate::history::{Background, History};
use crate::model::{Detail, Diagnostic, Result};
#[cfg(feature = "redact")]
use crate::redact::{Redactions, Redactor};
use crate::spending::Prices;
use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use fill::{Builders, End, Filler};
use std::fmt;

string_set! {
    /// One of the tables.
    pub enum TableName {
        /// A row for each session.
        Sessions = "sessions",
        /// A row for each message.
        Messages = "messages",
        /// A row for each tool call, with its result.
        ToolCalls = "tool_calls",
        /// A row for each [`Usage`](crate::Usage) that is not inherited.
        Usage = "usage",
        /// A row for each change to a file.
        FileEdits = "file_edits",
    }
}

impl TableName {
    /// Every table.
    pub const ALL: &[Self] =
        &[Self::Sessions, Self::Messages, Self::ToolCalls, Self::Usage, Self::FileEdits];

    /// Its columns and their types, which depend on no data.
    pub fn schema(self) -> SchemaRef {
        Builders::default().rows(self).take().schema()
    }

    fn detail(self) -> Detail {
        match self {
            Self::Sessions | Self::Usage => Detail::Summary,
            Self::Messages => Detail::Text,
            Self::ToolCalls | Self::FileEdits => Detail::Full,
        }
    }
}

impl History {
    /// The [tables](crate::tables) of this history. Nothing is read until one is asked for.
    pub fn tables(&self) -> Tables {
        Tables {
            history: self.clone(),
            prices: Prices::new(),
            #[cfg(feature = "redact")]
            redactor: None,
        }
    }
}

/// The tables of a [`History`]. Each call reads the files anew, at the least detail that it needs.
#[derive(Clone, Debug)]
pub struct Tables {
    history: History,
    prices: Prices,
    #[cfg(feature = "redact")]
    redactor: Option<Redactor>,
}

impl Tables {
    /// Sets the prices behind `estimated_cost`. The default is the built-in ones.
    #[must_use]
    pub fn prices(self, prices: Prices) -> Self {
        Self { prices, ..self }
    }

    /// Removes secrets from every column and from the diagnostics.
    ///
    /// ```
    /// use agentscroll::{History, Redactor, tables::TableName};
    ///
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let tables = History::at(home).agents(["codex"]).tables().redact(Redactor::new());
    /// println!("removed {}", tables.read(TableName::ToolCalls)?.redactions);
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    #[cfg(feature = "redact")]
    #[must_use]
    pub fn redact(self, redactor: Redactor) -> Self {
        Self { redactor: Some(redactor), ..self }
    }

    /// One whole table. A source that fails is among its diagnostics, and the others go on.
    pub fn read(&self, name: TableName) -> Result<Table> {
        let mut batches = Vec::new();
        let mut keep = |_, batch| {
            batches.push(batch);
            Ok(())
        };
        let end = Filler::new(&[name], self, &mut keep).run(self.history.clone())?;
        Ok(Table {
            schema: name.schema(),
            batches,
            diagnostics: end.diagnostics,
            #[cfg(feature = "redact")]
            redactions: end.redactions,
        })
    }

    /// The rows of these tables, a few megabytes at a time, from one reading of the files.
    ///
    /// ```
    /// use agentscroll::tables::TableName;
    ///
    /// # let home = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/home");
    /// let mut batches = agentscroll::History::at(home).tables().batches(TableName::ALL);
    /// for item in &mut batches {
    ///     let (name, batch) = item?;
    ///     println!("{} more rows of {name}", batch.num_rows());
    /// }
    /// batches.diagnostics().iter().for_each(|problem| eprintln!("{problem}"));
    /// # Ok::<(), agentscroll::Error>(())
    /// ```
    pub fn batches(&self, names: &[TableName]) -> Batches {
        let (tables, names) = (self.clone(), names.to_vec());
        let outputs = Background::new(Box::new(move |send, cancel| {
            let mut batch = |name, batch| send(Ok(Output::Batch(name, batch)));
            let history = tables.history.clone().cancel_on(cancel);
            send(Ok(Output::End(Filler::new(&names, &tables, &mut batch).run(history)?)))
        }));
        Batches { outputs, end: End::default() }
    }
}

/// A whole table. See [`Tables::read`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// Its columns.
    pub schema: SchemaRef,
    /// Its rows. An empty table has no batch.
    pub batches: Vec<RecordBatch>,
    /// The warnings and errors, as in a [`Scan`](crate::Scan): what the rows may lack.
    pub diagnostics: Vec<Diagnostic>,
    /// What [`Tables::redact`] removed from all that was read, which may be more than the rows hold.
    #[cfg(feature = "redact")]
    pub redactions: Redactions,
}

/// Batches of rows, each with its table's name. An `Err` item is the last, and dropping this stops
/// the work. See [`Tables::batches`].
pub struct Batches {
    outputs: Background<Output>,
    end: End,
}

enum Output {
    Batch(TableName, RecordBatch),
    End(End),
}

impl Batches {
    /// See [`Table::diagnostics`]. Empty until the iteration has ended.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.end.diagnostics
    }

    /// See [`Table::redactions`]. Empty until the iteration has ended.
    #[cfg(feature = "redact")]
    pub fn redactions(&self) -> &Redactions {
        &self.end.redactions
    }
}

impl Iterator for Batches {
    type Item = Result<(TableName, RecordBatch)>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.outputs.next()? {
                Ok(Output::Batch(name, batch)) => return Some(Ok((name, batch))),
                Ok(Output::End(end)) => self.end = end,
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl std::iter::FusedIterator for Batches {}

impl fmt::Debug for Batches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batches").finish_non_exhaustive()
    }
}
