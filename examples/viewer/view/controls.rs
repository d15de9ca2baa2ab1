//! What each key and mouse button does.

use kiss3d::egui;
use kiss3d::prelude::{Action, Key, MouseButton, Vec2, Window, WindowEvent};

use crate::common::Surface;
use crate::sim::brush::{Brush, Stroke};
use crate::sim::buttons::{Button, Buttons};
use crate::sim::camera::FollowCamera;

const RADIANS_PER_PIXEL: f32 = 0.005;

/// The change in distance for one unit of scrolling. A wheel's notch is ten units.
const ZOOM_PER_SCROLL: f32 = 0.987;

/// The help that is shown on screen.
pub const KEYS: [(&str, &str); 13] = [
    ("W A S D", "walk"),
    ("Shift", "run"),
    ("Space", "jump"),
    ("C", "crouch"),
    ("F", "toggle flight"),
    ("E, Q", "rise, dive (air, water, ladder)"),
    ("Walk into the ladder", "climb"),
    ("C on the ladder", "let go"),
    ("Right drag, wheel", "orbit, zoom"),
    ("1 2 3 4, left button", "look, dig, raise, teleport"),
    ("R", "reset"),
    ("H", "hide the panels"),
    ("Esc", "quit"),
];

/// What the left button does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Look,
    Brush(Stroke),
    Teleport,
}

pub const TOOLS: [(Key, &str, Tool); 4] = [
    (Key::Key1, "Look", Tool::Look),
    (Key::Key2, "Dig", Tool::Brush(Stroke::Dig)),
    (Key::Key3, "Raise", Tool::Brush(Stroke::Raise)),
    (Key::Key4, "Teleport", Tool::Teleport),
];

pub struct Controls {
    pub buttons: Buttons,
    pub camera: FollowCamera,
    pub tool: Tool,
    pub brush: Brush,
    pub shows_panel: bool,
    pub wants_reset: bool,
    /// In pixels, unless the cursor is over the panel.
    pub cursor_on_scene: Option<Vec2>,
    /// Whether the left button went down on the scene since the last frame.
    pub clicked: bool,
    pub left_held: bool,
    right_held: bool,
    cursor: Vec2,
}

impl Controls {
    pub fn new(terrain: &impl Surface) -> Self {
        Self {
            buttons: Buttons::default(),
            camera: FollowCamera::default(),
            tool: Tool::Look,
            brush: Brush::new(terrain),
            shows_panel: true,
            wants_reset: false,
            cursor_on_scene: None,
            clicked: false,
            left_held: false,
            right_held: false,
            cursor: Vec2::ZERO,
        }
    }

    /// Goes through the events, because polling would miss a tap that fits within a frame.
    pub fn read_events(&mut self, window: &mut Window) {
        self.clicked = false;
        for event in window.events().iter() {
            match event.value {
                WindowEvent::Key(_, Action::Press, _) if window.is_egui_capturing_keyboard() => {}
                WindowEvent::Key(Key::Escape, Action::Press, _) => window.close(),
                WindowEvent::Key(key, action, _) => self.on_key(key, action == Action::Press),
                WindowEvent::MouseButton(button, action, _) => {
                    self.on_button(button, action == Action::Press);
                }
                WindowEvent::CursorPos(x, y, _) => {
                    self.on_move(window.egui_context(), Vec2::new(x as f32, y as f32));
                }
                WindowEvent::Scroll(_, scroll, _) if self.cursor_on_scene.is_some() => {
                    self.camera.zoom(ZOOM_PER_SCROLL.powf(scroll as f32));
                }
                _ => {}
            }
        }
    }

    fn on_key(&mut self, key: Key, down: bool) {
        if let Some(button) = button_of(key) {
            self.buttons.set(button, down);
        } else if let Some(&(.., tool)) = TOOLS.iter().find(|entry| down && entry.0 == key) {
            self.tool = tool;
        }
        self.wants_reset |= down && key == Key::R;
        self.shows_panel ^= down && key == Key::H;
    }

    fn on_button(&mut self, button: MouseButton, down: bool) {
        let held = down && self.cursor_on_scene.is_some();
        match button {
            MouseButton::Button1 => (self.left_held, self.clicked) = (held, self.clicked || held),
            MouseButton::Button2 => self.right_held = held,
            _ => {}
        }
    }

    fn on_move(&mut self, interface: &egui::Context, cursor: Vec2) {
        if self.right_held || self.left_held && self.tool == Tool::Look {
            self.camera.orbit((cursor - self.cursor) * RADIANS_PER_PIXEL);
        }
        let point = egui::pos2(cursor.x, cursor.y) / interface.pixels_per_point();
        let is_on_panel = interface
            .layer_id_at(point)
            .is_some_and(|layer| layer.order != egui::Order::Background);
        self.cursor = cursor;
        self.cursor_on_scene = (!is_on_panel).then_some(cursor);
    }
}

fn button_of(key: Key) -> Option<Button> {
    Some(match key {
        Key::W | Key::Up => Button::Forward,
        Key::S | Key::Down => Button::Back,
        Key::A | Key::Left => Button::Left,
        Key::D | Key::Right => Button::Right,
        Key::LShift | Key::RShift => Button::Run,
        Key::Space => Button::Jump,
        Key::C | Key::LControl => Button::Crouch,
        Key::E => Button::Ascend,
        Key::Q => Button::Descend,
        Key::F => Button::ToggleFlight,
        _ => return None,
    })
}
