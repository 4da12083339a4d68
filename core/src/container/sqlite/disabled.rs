//! Stands in for the connection in a build without SQLite.

use super::Cell;
use crate::container::Control;
use crate::model::{Error, ErrorCode, Result};
use std::path::Path;

pub(super) struct Connection(std::convert::Infallible);

impl Connection {
    pub(super) fn open(_: &Path, _: &Control) -> Result<Self> {
        let message = "this is a database; turn on the `sqlite` feature";
        Err(Error::new(ErrorCode::FeatureDisabled, message))
    }

    pub(super) fn transaction<T>(&self, _: &Control, _: impl FnMut() -> Result<T>) -> Result<T> {
        match self.0 {}
    }

    pub(super) fn query(&self, _: &str, _: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        match self.0 {}
    }
}
