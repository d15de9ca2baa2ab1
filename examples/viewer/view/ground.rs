//! Keeps a mesh in the scene for each chunk, and builds only those that are new or changed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use kiss3d::prelude::{GpuMesh3d, Rc, RefCell, SceneNode3d, Texture, Vec3};
use surefoot::{Error, Region};

use super::palette;
use crate::sim::Simulation;
use crate::sim::chunk_mesh::{ChunkMesh, Colouring};
use crate::sim::chunks::Chunk;

pub struct GroundView {
    group: SceneNode3d,
    nodes: HashMap<Chunk, SceneNode3d>,
    colouring: Colouring,
    palette: Arc<Texture>,
}

impl GroundView {
    pub fn new(scene: &mut SceneNode3d, sim: &Simulation) -> Self {
        Self {
            group: scene.add_group(),
            nodes: HashMap::new(),
            colouring: Colouring::new(&sim.terrain, sim.controller.settings().max_slope),
            palette: palette::texture(),
        }
    }

    /// Drops the meshes that show these samples, so that the next update builds them anew.
    pub fn forget(&mut self, samples: &Region) {
        self.remove_if(|chunk| chunk.shows(samples));
    }

    pub fn update(&mut self, sim: &Simulation) -> Result<(), Error> {
        let max_slope = sim.controller.settings().max_slope;
        let limit_moved = std::mem::replace(&mut self.colouring.max_slope, max_slope) != max_slope;
        let wanted = Chunk::cover(&sim.terrain, sim.player.character.position());
        self.remove_if(|chunk| limit_moved || !wanted.contains(chunk));
        for chunk in wanted {
            if let Entry::Vacant(entry) = self.nodes.entry(chunk) {
                let mesh = ChunkMesh::new(&sim.terrain, entry.key(), &self.colouring)?;
                self.group.add_child(entry.insert(node(mesh, &self.palette)).clone());
            }
        }
        Ok(())
    }

    fn remove_if(&mut self, is_stale: impl Fn(&Chunk) -> bool) {
        self.nodes.extract_if(|chunk, _| is_stale(chunk)).for_each(|(_, mut node)| node.remove());
    }
}

pub fn node(mesh: ChunkMesh, palette: &Arc<Texture>) -> SceneNode3d {
    let ChunkMesh { positions, normals, uvs, triangles } = mesh;
    if triangles.is_empty() {
        return SceneNode3d::empty();
    }
    let mesh = GpuMesh3d::new(positions, triangles, Some(normals), Some(uvs), false);
    SceneNode3d::mesh(Rc::new(RefCell::new(mesh)), Vec3::ONE)
        .set_texture(palette.clone())
        .set_roughness(1.0)
        .set_reflectance(0.0)
        // kiss3d would draw every chunk again for each of its four shadow maps.
        .set_casts_shadows(false)
}
