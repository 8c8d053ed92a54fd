//! Compositing allocates nothing for a tile or a frame. This is a program of its own, since it replaces the allocator.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use tilescroll::{Look, Map, MapView};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn only_the_first_frame_allocates() {
    for map in [Map::island(), Map::open(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/bricks.txt")).unwrap()] {
        let (mut view, mut buffer) = (MapView::new(map, Look::default()), Buffer::empty(Rect::new(0, 0, 80, 24)));
        let mut frame = || {
            let before = ALLOCATIONS.get();
            view.scroll(3, 1);
            view.render(buffer.area, &mut buffer);
            ALLOCATIONS.get() - before
        };
        assert!(frame() > 0);
        assert_eq!((0..300).map(|_| frame()).sum::<usize>(), 0);
    }
}
