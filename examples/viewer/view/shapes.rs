//! Simple solids, drawn by instancing: one draw call for each kind, however many there are.

use kiss3d::prelude::{Color, InstanceData3d, Mat3, Pose3, SceneNode3d, Vec3};

#[derive(Clone, Copy, Debug)]
pub enum Solid {
    Cube,
    Cylinder,
    Cone,
    Ball,
    /// A ball of few triangles, for crowds.
    RoughBall,
}

/// One batch for each [`Solid`], in its order.
pub struct Shapes([Batch; 5]);

struct Batch {
    node: SceneNode3d,
    instances: Vec<InstanceData3d>,
}

impl Shapes {
    pub fn new(scene: &mut SceneNode3d) -> Self {
        // Each fills a cube of side 1.
        let nodes = [
            scene.add_cube(1.0, 1.0, 1.0),
            scene.add_cylinder_with_subdiv(0.5, 1.0, 24),
            scene.add_cone_with_subdiv(0.5, 1.0, 9),
            scene.add_sphere_with_subdiv(0.5, 20, 14),
            scene.add_sphere_with_subdiv(0.5, 7, 5),
        ];
        Self(nodes.map(|mut node| Batch { node: node.set_roughness(0.9), instances: Vec::new() }))
    }

    /// Adds a solid to the coming frame. `size` is its whole extent, in metres.
    pub fn add(&mut self, solid: Solid, centre: Pose3, size: Vec3, color: Color) {
        self.0[solid as usize].instances.push(InstanceData3d {
            position: centre.translation,
            deformation: Mat3::from_quat(centre.rotation) * Mat3::from_diagonal(size),
            color,
            ..InstanceData3d::default()
        });
    }

    /// Shows what was added since the last call, and nothing else.
    pub fn submit(&mut self) {
        for Batch { node, instances } in &mut self.0 {
            node.set_visible(!instances.is_empty()).set_instances(instances);
            instances.clear();
        }
    }
}

/// An opaque colour, from linear RGB.
pub const fn rgb(red: f32, green: f32, blue: f32) -> Color {
    Color::new(red, green, blue, 1.0)
}
