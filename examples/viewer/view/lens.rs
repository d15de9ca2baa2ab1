//! The follow camera, in the form that kiss3d draws through.

use kiss3d::glamx::Mat4;
use kiss3d::glamx::glam::camera::rh::proj::opengl::perspective;
use kiss3d::prelude::{Camera3d, Canvas, Pose3, Vec2, Vec3, WindowEvent};
use surefoot::rapier3d::prelude::Ray;

use crate::sim::camera::FollowCamera;

/// From the bottom of the window to the top, in radians.
const FIELD_OF_VIEW: f32 = 0.95;

/// In metres. kiss3d clips at twice this distance.
const NEAR: f32 = 0.06;

pub struct Lens {
    /// From the world to the camera's frame.
    view: Pose3,
    /// The window's, in pixels.
    size: Vec2,
    /// In metres.
    far: f32,
}

impl Lens {
    pub fn new(far: f32) -> Self {
        Self { view: Pose3::IDENTITY, size: Vec2::ONE, far }
    }

    pub fn look_through(&mut self, camera: &FollowCamera) {
        self.view = Pose3::look_at_rh(camera.eye, camera.focus, Vec3::Y);
    }

    /// The ray from the eye through a pixel.
    pub fn ray_through(&self, pixel: Vec2) -> Ray {
        let focal_length = self.size.y / 2.0 / (FIELD_OF_VIEW / 2.0).tan();
        let offset = pixel - self.size / 2.0;
        let direction = Vec3::new(offset.x, -offset.y, -focal_length).normalize();
        Ray::new(self.eye(), self.view.rotation.inverse() * direction)
    }

    fn projection(&self) -> Mat4 {
        perspective(FIELD_OF_VIEW, self.size.x / self.size.y, NEAR, self.far)
    }
}

impl Camera3d for Lens {
    fn handle_event(&mut self, _: &Canvas, event: &WindowEvent) {
        if let WindowEvent::FramebufferSize(width, height) = *event {
            self.size = Vec2::new(width as f32, height as f32).max(Vec2::ONE);
        }
    }

    fn update(&mut self, _: &Canvas) {}

    fn eye(&self) -> Vec3 {
        self.view.inverse().translation
    }

    fn view_transform(&self) -> Pose3 {
        self.view
    }

    fn view_transform_pair(&self, _pass: usize) -> (Pose3, Mat4) {
        (self.view, self.projection())
    }

    fn transformation(&self) -> Mat4 {
        self.projection() * self.view.to_mat4()
    }

    fn inverse_transformation(&self) -> Mat4 {
        self.view.inverse().to_mat4() * self.projection().inverse()
    }

    fn clip_planes(&self) -> (f32, f32) {
        (NEAR, self.far)
    }
}
