//! A table, handed over through the Arrow PyCapsule interface.

use arrow_array::RecordBatchIterator;
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// Rows in Arrow's memory format.
#[pyclass(frozen, module = "agentscroll._native")]
pub struct Table(pub agentscroll::tables::Table);

#[pymethods]
impl Table {
    fn rows(&self) -> usize {
        self.0.batches.iter().map(|batch| batch.num_rows()).sum()
    }

    fn columns(&self) -> Vec<&str> {
        self.0.schema.fields().iter().map(|field| field.name().as_str()).collect()
    }

    fn redactions(&self) -> Vec<(&str, u64)> {
        self.0.redactions.iter().collect()
    }

    /// A new stream over the same buffers.
    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = self.0.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, self.0.schema.clone());
        let stream = FFI_ArrowArrayStream::new(Box::new(reader));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}
