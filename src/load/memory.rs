//! These functions allocate large buffers, and fail with an error if memory runs out.

use anyhow::{Result, anyhow};

/// Reserves room, where `Vec::reserve` would abort the program if there were none.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = more.saturating_mul(size_of::<T>());
    items.try_reserve(more).map_err(|_| anyhow!("there is not enough memory for {bytes} more bytes"))
}

/// Allocates `length` zero bytes, or fails if there is no memory for them.
pub(super) fn zeroed(length: usize) -> Result<Vec<u8>> {
    // `vec!` gets zeroed pages without writing to them, but aborts if there is no memory. So ask first.
    reserve(&mut Vec::<u8>::new(), length)?;
    Ok(vec![0; length])
}
