//! The window: it feeds keys and the mouse to the simulation, and draws the result.

mod actors;
mod character_model;
mod controls;
mod endless;
mod ground;
mod hud;
mod lens;
mod open;
mod overlays;
mod palette;
mod panel;
mod shapes;
mod sky;
mod sliders;

use std::path::Path;
use std::time::Instant;

use kiss3d::prelude::{NumSamples, SceneNode3d, Window};
use surefoot::Vector;

pub use self::endless::EndlessViewer;
pub use self::open::{open_offscreen, open_on_screen};

use self::controls::{Controls, Tool};
use self::ground::GroundView;
use self::lens::Lens;
use self::panel::Panel;
use self::shapes::Shapes;
use crate::common::Fallible;
use crate::sim::Simulation;
use crate::sim::clock::{Clock, LONGEST_FRAME};
use crate::sim::readout::Readout;

/// egui spends its first frames in measuring its windows.
const FRAMES_BEFORE_SCREENSHOT: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Full,
    /// No shadows and no antialiasing.
    Plain,
}

pub struct Viewer {
    sim: Simulation,
    clock: Clock,
    controls: Controls,
    panel: Panel,
    lens: Lens,
    ground: GroundView,
    shapes: Shapes,
    scene: SceneNode3d,
    /// It comes last, because it must outlive all that holds its GPU resources.
    window: Window,
}

impl Viewer {
    pub fn new(mut window: Window, sim: Simulation, quality: Quality) -> Self {
        let visibility = sky::visibility(&sim.terrain);
        let mut scene = create_scene(&mut window, quality, visibility);
        actors::add_water_surface(&mut scene, &sim);
        Self {
            clock: Clock::default(),
            controls: Controls::new(&sim.terrain),
            panel: Panel::new(&sim),
            lens: Lens::new(visibility),
            ground: GroundView::new(&mut scene, &sim),
            shapes: Shapes::new(&mut scene),
            sim,
            scene,
            window,
        }
    }

    /// Runs until the window is closed.
    pub async fn play(mut self) -> Fallible {
        let mut last_frame = Instant::now();
        while !self.window.should_close() {
            let now = Instant::now();
            let seconds = (now - last_frame).as_secs_f32();
            last_frame = now;
            self.controls.read_events(&mut self.window);
            self.frame(seconds).await?;
        }
        Ok(())
    }

    pub async fn save_screenshot(mut self, path: &Path) -> Fallible {
        // Time stands still, so the camera is first given all that it needs to settle.
        let player = self.sim.player.posture.current;
        self.controls.camera.follow(&self.sim.terrain, &player, f32::INFINITY);
        for _ in 0..FRAMES_BEFORE_SCREENSHOT {
            self.frame(0.0).await?;
        }
        save_image(&mut self.window, path)
    }

    async fn frame(&mut self, seconds: f32) -> Fallible {
        let aim = self.use_tool(seconds.min(LONGEST_FRAME))?;
        self.simulate(seconds)?;
        self.draw_world(aim)?;
        self.draw_interface(seconds)?;
        self.window.render_3d(&mut self.scene, &mut self.lens).await;
        Ok(())
    }

    /// Does what the left button asks, and tells where the tool points.
    fn use_tool(&mut self, seconds: f32) -> Fallible<Option<Vector>> {
        let Self { sim, controls, .. } = self;
        let Some(cursor) = controls.cursor_on_scene else { return Ok(None) };
        let ray = self.lens.ray_through(cursor);
        let aim = match controls.tool {
            Tool::Look => None,
            Tool::Teleport => sim.pick(&ray),
            Tool::Brush(_) => {
                sim.terrain.cast_ray(&ray, f32::MAX).map(|hit| ray.point_at(hit.time_of_impact))
            }
        };
        match (controls.tool, aim) {
            (Tool::Teleport, Some(aim)) if controls.clicked => sim.teleport(aim)?,
            (Tool::Brush(stroke), Some(aim)) if controls.clicked || controls.left_held => {
                self.ground.forget(&controls.brush.apply(sim, stroke, aim, seconds)?);
            }
            _ => {}
        }
        Ok(aim)
    }

    fn simulate(&mut self, seconds: f32) -> Fallible {
        let Controls { buttons, camera, wants_reset, .. } = &mut self.controls;
        if std::mem::take(wants_reset) {
            self.sim.reset()?;
        }
        for _ in 0..self.clock.advance(seconds) {
            self.sim.tick(buttons.next_input(camera.yaw))?;
        }
        camera.follow(&self.sim.terrain, &self.sim.player.posture.at(self.clock.blend()), seconds);
        Ok(())
    }

    fn draw_world(&mut self, aim: Option<Vector>) -> Fallible {
        let Self { sim, controls, window, .. } = self;
        self.lens.look_through(&controls.camera);
        self.ground.update(sim)?;
        actors::draw(&mut self.shapes, sim, self.clock.blend());
        self.panel.overlays.draw(window, sim)?;
        if let Some(aim) = aim {
            let radius = match controls.tool {
                Tool::Brush(_) => controls.brush.radius,
                Tool::Look | Tool::Teleport => sim.controller.settings().radius,
            };
            overlays::draw_aim(window, &sim.terrain, aim, radius);
        }
        Ok(())
    }

    fn draw_interface(&mut self, frame_seconds: f32) -> Fallible {
        let readout = Readout::of(&self.sim)?;
        self.window.draw_ui(|context| {
            hud::show_readout(context, &readout);
            if self.controls.shows_panel {
                hud::show_keys(context);
                self.panel.show(context, &mut self.sim, &mut self.controls, frame_seconds);
            }
        });
        Ok(())
    }
}

/// Configures `window`, and returns a scene with the sky. `visibility` is in metres.
fn create_scene(window: &mut Window, quality: Quality, visibility: f32) -> SceneNode3d {
    if quality == Quality::Plain {
        window.set_shadows_enabled(false);
        window.set_samples(NumSamples::One);
    }
    let mut scene = SceneNode3d::empty();
    sky::install(window, &mut scene, visibility);
    hud::set_style(window.egui_context());
    scene
}

fn save_image(window: &mut Window, path: &Path) -> Fallible {
    let saved = window.snap_image().save(path);
    Ok(saved.map_err(|error| format!("cannot write {}: {error}", path.display()))?)
}
