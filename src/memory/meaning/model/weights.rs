//! Reading a model's numbers from a file in the safetensors format.
//!
//! Nothing is kept in memory. Each tensor is read when it is needed, into a buffer that is used
//! again, which takes less time than touching fresh memory for the whole model would.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use safetensors::tensor::{Dtype, Metadata};

use super::{MeaningError, Result};

/// The file begins with the length of its header, in so many bytes.
const LENGTH_BYTES: u64 = 8;
/// The format allows no longer header.
const LONGEST_HEADER: u64 = 100_000_000;

pub(super) struct Weights {
    path: PathBuf,
    file: File,
    metadata: Metadata,
    /// Where the tensors begin in the file.
    start: u64,
}

/// Where a matrix lies in the file. A vector is a matrix of one row.
#[derive(Clone, Copy)]
pub(super) struct Tensor {
    offset: u64,
    dtype: Dtype,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl Tensor {
    /// One of its rows, if it has so many.
    pub(super) fn row(self, number: usize) -> Option<Self> {
        let row_bytes = (self.columns * self.dtype.bitsize() / 8) as u64;
        let offset = self.offset + number as u64 * row_bytes;
        (number < self.rows).then_some(Self { offset, rows: 1, ..self })
    }
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let unreadable = |error: io::Error| MeaningError::unreadable(path, &error);
        let file = File::open(path).map_err(unreadable)?;
        let mut length = [0; LENGTH_BYTES as usize];
        file.read_exact_at(&mut length, 0).map_err(unreadable)?;
        let length = u64::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(MeaningError::bad_file(path, "it is not in the safetensors format"));
        }
        let mut header = vec![0; length as usize];
        file.read_exact_at(&mut header, LENGTH_BYTES).map_err(unreadable)?;
        let metadata: Metadata = serde_json::from_slice(&header)
            .map_err(|why| MeaningError::bad_file(path, format!("its header is damaged: {why}")))?;

        let start = LENGTH_BYTES + length;
        let expected = start.saturating_add(metadata.data_len() as u64);
        let found = file.metadata().map_err(unreadable)?.len();
        if found != expected {
            let cause = format!("it has {found} bytes, and its header says {expected}");
            return Err(MeaningError::bad_file(path, cause));
        }
        Ok(Self { path: path.into(), file, metadata, start })
    }

    pub(super) fn fault(&self, cause: impl std::fmt::Display) -> MeaningError {
        MeaningError::bad_file(&self.path, cause)
    }

    /// Finds a tensor that has so many columns, and so many rows if those are given.
    pub(super) fn find(&self, name: &str, rows: Option<usize>, columns: usize) -> Result<Tensor> {
        let info = self.metadata.info(name);
        let info = info.ok_or_else(|| self.fault(format!("it has no tensor {name}")))?;
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            let dtype = info.dtype;
            return Err(self.fault(format!("{name} is of type {dtype:?}, not F32, F16 or BF16")));
        }
        let found_rows = match info.shape[..] {
            [length] if length == columns => Some(1),
            [rows, length] if length == columns => Some(rows),
            _ => None,
        };
        let Some(rows) = found_rows.filter(|found| rows.is_none_or(|rows| rows == *found)) else {
            let shape = &info.shape;
            return Err(self.fault(format!("{name} has the shape {shape:?}, against its config")));
        };
        let offset = self.start + info.data_offsets.0 as u64;
        Ok(Tensor { offset, dtype: info.dtype, rows, columns })
    }

    /// Reads a tensor's values into `buffer`, row by row, and returns them.
    pub(super) fn read<'b>(&self, tensor: Tensor, buffer: &'b mut Vec<f32>) -> Result<&'b [f32]> {
        let count = tensor.rows * tensor.columns;
        if buffer.len() < count {
            *buffer = vec![0.0; count];
        }
        let values = &mut buffer[..count];
        let read = |bytes: &mut [u8]| {
            let read = self.file.read_exact_at(bytes, tensor.offset);
            read.map_err(|error| MeaningError::unreadable(&self.path, &error))
        };
        if tensor.dtype == Dtype::F32 {
            read(bytemuck::cast_slice_mut(values))?;
            if cfg!(target_endian = "big") {
                values
                    .iter_mut()
                    .for_each(|value| *value = f32::from_le_bytes(value.to_ne_bytes()));
            }
        } else {
            let mut halves = vec![0_u16; count];
            read(bytemuck::cast_slice_mut(&mut halves))?;
            for (value, half) in values.iter_mut().zip(halves) {
                *value = widen(u16::from_le(half), tensor.dtype);
            }
        }
        Ok(values)
    }
}

/// The value of a finite number of 16 bits.
fn widen(bits: u16, dtype: Dtype) -> f32 {
    let bits = u32::from(bits);
    if dtype == Dtype::BF16 {
        return f32::from_bits(bits << 16);
    }
    // An F16 counts its exponent from 15 and an F32 from 127. The factor is two to the difference.
    let factor = f32::from_bits((127 + 112) << 23);
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * factor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_sixteen_bits_keep_their_values() {
        for (bits, value) in [(0x3c00, 1.0), (0xc100, -2.5), (0x7bff, 65504.0), (0, 0.0)] {
            assert_eq!(widen(bits, Dtype::F16), value);
        }
        assert_eq!(widen(1, Dtype::F16), 1.0 / 16_777_216.0);
        assert_eq!(widen(0xc020, Dtype::BF16), -2.5);
    }
}
