//! Rustdoc has no kiss3d, so the tutorial's Rust is compared with a program that is compiled.

const PAGE: &str = include_str!("../../docs/getting-started.md");
const PROGRAM: &str = include_str!("../../docs/tutorial.rs");

#[test]
fn the_tutorials_blocks_are_its_whole_program() {
    let page = PAGE.replace('\r', "");
    let blocks = page.split("```").skip(1).step_by(2);
    let rust_blocks = Vec::from_iter(blocks.filter_map(|block| block.strip_prefix("rust\n")));
    let program = PROGRAM.replace('\r', "");
    let (_module_comment, expected) = program.split_once("\n\n").unwrap();
    assert_eq!(rust_blocks.join("\n"), expected);
}
