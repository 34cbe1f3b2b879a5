//! How much of the wasm's memory is in use, how it grows, and what happens when it cannot.

use std::alloc::{GlobalAlloc, Layout};
use std::arch::wasm32::{memory_grow, memory_size};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use talc::base::Talc;
use talc::base::binning::Binning;
use talc::cell::TalcSyncCell;
use talc::source::Source;
use talc::wasm::WasmBinning;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "#out-of-memory")]
extern "C" {
    #[wasm_bindgen(js_name = noteOutOfMemory)]
    fn note_out_of_memory();
}

const PAGE: usize = 1 << 16;

/// talc is smaller and quicker than the standard allocator.
#[global_allocator]
static ALLOCATOR: Counted = Counted(TalcSyncCell::new_wasm(Growth { heap_end: None }));
static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// Lets `npm/src/handle.ts` weigh each new value.
#[wasm_bindgen(js_name = bytesInUse)]
pub fn bytes_in_use() -> usize {
    IN_USE.load(Relaxed)
}

struct Counted(TalcSyncCell<Growth, WasmBinning>);

// SAFETY: each call is passed on as it is.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size(), Relaxed);
        unsafe { self.0.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { self.0.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        IN_USE.fetch_add(size.wrapping_sub(layout.size()), Relaxed);
        unsafe { self.0.realloc(pointer, layout, size) }
    }
}

/// Grows by a quarter at least, where talc's own source takes only the pages that one allocation needs.
/// V8 counts each growth as a new buffer of the whole size, and answers with a full garbage collection.
///
/// Adding 3,000 jobs with payloads of 50 KB, in Node 24, takes 23 growths and 7 full collections, against
/// 1,715 and 316 with talc's source. It ends with 263 MB against 217, the extra pages being untouched.
#[derive(Debug)]
struct Growth {
    heap_end: Option<NonNull<u8>>,
}

// SAFETY: `acquire` allocates nothing, and the import that it calls does not call back into the wasm.
unsafe impl Source for Growth {
    fn acquire<B: Binning>(talc: &mut Talc<Self, B>, layout: Layout) -> Result<(), ()> {
        // The spare page is for talc's own records.
        let needed = (layout.size() + layout.align()).div_ceil(PAGE) + 1;
        let Some((base, size)) = grow(needed) else {
            note_out_of_memory();
            return Err(());
        };
        // SAFETY: the pages are new, so nothing else uses them, and `heap_end` is what talc last gave.
        talc.source.heap_end = unsafe {
            match talc.source.heap_end {
                Some(end) if end.as_ptr() == base => {
                    Some(talc.extend(end, base.map_addr(|base| base.saturating_add(size))))
                }
                _ => talc.claim(base, size),
            }
        };
        Ok(())
    }
}

/// The start and size of new memory. Near the host's limit it settles for less, down to `needed` pages.
fn grow(needed: usize) -> Option<(*mut u8, usize)> {
    let mut pages = needed.max(memory_size::<0>() / 4);
    loop {
        match memory_grow::<0>(pages) {
            usize::MAX if pages == needed => return None,
            usize::MAX => pages = needed.max(pages / 2),
            before => return Some(((before * PAGE) as *mut u8, pages * PAGE)),
        }
    }
}
