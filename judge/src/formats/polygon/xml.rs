//! Reads elements and paths out of `problem.xml`.

use std::path::{Component, Path, PathBuf};

use roxmltree::Node;

/// A fault in `problem.xml`, or in a file that it names.
pub type Result<T> = std::result::Result<T, String>;

/// The elements at a path like `assets/checker`.
pub fn all<'a>(node: Node<'a, 'a>, path: &str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
    let step = |nodes: Vec<Node<'a, 'a>>, name: &str| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    };
    path.split('/').fold(vec![node], step).into_iter()
}

pub fn one<'a>(node: Node<'a, 'a>, path: &str) -> Result<Node<'a, 'a>> {
    let fault = || format!("<{}> has no <{path}>; download the package from Polygon again", node.tag_name().name());
    all(node, path).next().ok_or_else(fault)
}

pub fn text_of<'a>(node: Node<'a, 'a>, path: &str) -> Result<&'a str> {
    Ok(one(node, path)?.text().unwrap_or_default().trim())
}

pub fn inside(folder: &Path, relative: &str) -> Result<PathBuf> {
    let relative = PathBuf::from(relative.replace('\\', "/"));
    if !relative.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(format!("the path {} leads out of the package", relative.display()));
    }
    Ok(folder.join(relative))
}

/// The file that `node` names.
pub fn file_of(node: Node, folder: &Path) -> Result<PathBuf> {
    let relative = node.attribute("path").unwrap_or_default();
    let path = inside(folder, relative)?;
    if path.is_file() { Ok(path) } else { Err(format!("`{relative}` is missing; download the package again")) }
}
