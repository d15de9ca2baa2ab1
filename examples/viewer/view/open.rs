//! Opening a window, or saying in one line why that is not possible.

use std::panic;

use kiss3d::window::{CanvasSetup, Window};

use crate::common::fail;

// In pixels.
const WIDTH: u32 = 1280;
const HEIGHT: u32 = 720;

pub async fn open_on_screen() -> Window {
    explaining_panics(Window::new_with_size("surefoot", WIDTH, HEIGHT)).await
}

pub async fn open_offscreen() -> Window {
    explaining_panics(Window::new_headless_with_setup(WIDTH, HEIGHT, CanvasSetup::default())).await
}

/// kiss3d panics when it finds no display or no adapter, and has no way to ask first.
async fn explaining_panics(opening: impl Future<Output = Window>) -> Window {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|panic| fail(advice(panic.payload_as_str().unwrap_or_default()))));
    let window = opening.await;
    panic::set_hook(usual_hook);
    window
}

fn advice(panic_message: &str) -> String {
    if panic_message.contains("event loop") {
        "there is no display to open a window on; --screenshot out.png works without one".into()
    } else if panic_message.contains("adapter") {
        "there is no graphics adapter; install a Vulkan, Metal or DirectX 12 driver \
         (on Debian, mesa-vulkan-drivers works without a GPU)"
            .into()
    } else {
        format!("cannot open a window: {}", panic_message.lines().next().unwrap_or_default())
    }
}
