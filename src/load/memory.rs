//! Room for large files, grids and images.

use anyhow::{Result, anyhow};

/// Below this, huge pages would waste more than they save.
const LARGE_BYTES: usize = 8 << 20;

/// Reserves room, where `Vec::reserve` would abort the program if there were none.
pub(super) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let before = items.capacity();
    items
        .try_reserve(more)
        .map_err(|_| anyhow!("there is not enough memory for {} more bytes", more.saturating_mul(size_of::<T>())))?;
    if items.capacity() != before && items.capacity() * size_of::<T>() >= LARGE_BYTES {
        prefer_huge_pages(items.as_mut_ptr().cast(), items.capacity() * size_of::<T>());
    }
    Ok(())
}

/// With small pages, faults are half the time of loading a large map.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages(start: *mut u8, length: usize) {
    // From the page's start, so that the allocator's mapping stays in one piece and can still grow in place.
    let lead = start.addr() % rustix::param::page_size();
    // SAFETY: the pages are mapped, and this advice changes neither their content nor their protection.
    let _ = unsafe {
        rustix::mm::madvise(start.wrapping_sub(lead).cast(), length + lead, rustix::mm::Advice::LinuxHugepage)
    };
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: *mut u8, _: usize) {}
