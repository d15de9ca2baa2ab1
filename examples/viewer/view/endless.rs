//! The window for streamed ground. It has the keys and the readout, but no tools and no panel.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use kiss3d::prelude::{SceneNode3d, Texture, Window};

use super::controls::Controls;
use super::lens::Lens;
use super::shapes::Shapes;
use super::{
    FRAMES_BEFORE_SCREENSHOT, Quality, actors, character_model, create_scene, ground, hud, palette,
    save_image,
};
use crate::common::Fallible;
use crate::common::streaming::LOAD_DISTANCE;
use crate::sim::clock::Clock;
use crate::sim::endless::EndlessSimulation;
use crate::sim::readout::Readout;

pub struct EndlessViewer {
    sim: EndlessSimulation,
    clock: Clock,
    controls: Controls,
    lens: Lens,
    shapes: Shapes,
    /// The stride and the node of each chunk's mesh.
    nodes: BTreeMap<[i32; 2], (usize, SceneNode3d)>,
    palette: Arc<Texture>,
    scene: SceneNode3d,
    /// It comes last, because it must outlive all that holds its GPU resources.
    window: Window,
}

impl EndlessViewer {
    pub fn new(mut window: Window, sim: EndlessSimulation, quality: Quality) -> Self {
        let visibility = 2.0 * LOAD_DISTANCE * sim.map.chunks.cell_size()[0];
        let mut scene = create_scene(&mut window, quality, visibility);
        Self {
            clock: Clock::default(),
            controls: Controls::new(&sim.map.chunks),
            lens: Lens::new(visibility),
            shapes: Shapes::new(&mut scene),
            nodes: BTreeMap::new(),
            palette: palette::texture(),
            sim,
            scene,
            window,
        }
    }

    /// Runs until the window is closed.
    pub async fn run_loop(mut self) -> Fallible {
        let mut frame_start = Instant::now();
        while !self.window.should_close() {
            let seconds = std::mem::replace(&mut frame_start, Instant::now()).elapsed();
            self.controls.read_events(&mut self.window);
            self.run_frame(seconds.as_secs_f32()).await?;
        }
        Ok(())
    }

    pub async fn save_screenshot(mut self, path: &Path) -> Fallible {
        let posture = self.sim.player.posture.current;
        self.controls.camera.follow(&self.sim.map.chunks, &posture, f32::INFINITY);
        for _ in 0..FRAMES_BEFORE_SCREENSHOT {
            self.run_frame(0.0).await?;
        }
        save_image(&mut self.window, path)
    }

    async fn run_frame(&mut self, seconds: f32) -> Fallible {
        let Self { sim, controls, .. } = self;
        if std::mem::take(&mut controls.wants_reset) {
            sim.reset_player()?;
        }
        for _ in 0..self.clock.advance(seconds) {
            sim.run_tick(controls.buttons.next_input(controls.camera.yaw))?;
        }
        let posture = sim.player.posture.at(self.clock.blend());
        controls.camera.follow(&sim.map.chunks, &posture, seconds);
        self.lens.look_through(&controls.camera);
        let radius = sim.controller.settings().radius;
        character_model::draw_model(&mut self.shapes, &posture, radius, actors::PLAYER_JACKET);
        self.shapes.submit();
        let readout = Readout::from_player(&sim.player, &sim.map.chunks, &sim.world.colliders)?;
        self.window.draw_ui(|context| hud::show_readout(context, &readout));
        self.update_meshes()?;
        self.window.render_3d(&mut self.scene, &mut self.lens).await;
        Ok(())
    }

    fn update_meshes(&mut self) -> Fallible {
        let (strides, changed_chunks) =
            (self.sim.plan_meshes(), std::mem::take(&mut self.sim.changed_chunks));
        self.nodes.retain(|index, (stride, node)| {
            let is_current =
                strides.get(index) == Some(&*stride) && !changed_chunks.contains(index);
            if !is_current {
                node.remove();
            }
            is_current
        });
        for (index, stride) in strides {
            if let Entry::Vacant(entry) = self.nodes.entry(index) {
                let node = ground::node(self.sim.build_mesh(index, stride)?, &self.palette);
                self.scene.add_child(node.clone());
                entry.insert((stride, node));
            }
        }
        for (&index, (_, node)) in &mut self.nodes {
            node.set_position(self.sim.map.chunks.get_chunk_corner(index));
        }
        Ok(())
    }
}
