//! Stands in for `archive` in a build without that feature.

use super::File;
use crate::container::Input;
use crate::model::{Error, ErrorCode, Result};

pub(super) enum Archive {}

pub(super) fn starts(_head: &[u8]) -> bool {
    true
}

impl Archive {
    pub(super) fn open(input: &Input) -> Result<Self> {
        let message = "this file is an archive; turn on the `archive` feature";
        Err(Error::new(ErrorCode::FeatureDisabled, message).at(input.path()))
    }

    pub(super) fn next_file(&mut self) -> std::io::Result<Option<File>> {
        match *self {}
    }
}
