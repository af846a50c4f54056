// Derivatives in the compute stage.

fn across(x: f32) -> f32 {
    return (quadSwapX(x) - x) * select(-1.0, 1.0, (place.x & 1u) == 0u);
}

fn up(x: f32) -> f32 {
    return (quadSwapY(x) - x) * select(-1.0, 1.0, (place.y & 1u) == 0u);
}
