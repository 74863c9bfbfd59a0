//! What is peculiar to Java, Go and Node.

use std::process::Command;

use super::{expecting_42, isolating_tiers};
use crate::support::{Project, need};

const PRINTS_42: &str = "public static void main(String[] args) { System.out.println(42); }";
const PRINTS_0: &str = "public static void main(String[] args) { System.out.println(0); }";

#[test]
fn java_finds_its_main_class() {
    if !need("javac") {
        return;
    }
    let project = expecting_42("");
    for (file, source) in [
        ("Foo.java", format!("package edu.demo;\npublic class Foo {{ {PRINTS_42} }}")),
        (
            "Main-1.JAVA",
            format!("// public class Old\nclass A {{ {PRINTS_0} }}\npublic final class Foo {{ {PRINTS_42} }}"),
        ),
        ("a.java", format!("class Main {{ public static class Inner {{}} }}\nclass Solution {{ {PRINTS_42} }}")),
        ("b.java", format!("public class Lösung {{ {PRINTS_42} }}")),
    ] {
        project.write(file, source).run(&[file]).gets("AC");
    }
    project.write("c.java", "class Main {}").run(&["c.java"]).gets("CE").prints("static void main");
}

#[test]
fn a_class_left_in_a_java_folder_is_not_run() {
    if !need("javac") {
        return;
    }
    let project = expecting_42("");
    project.write("Main.java", format!("class Main {{ {PRINTS_0} }}"));
    project.write("work/Foo.java", format!("class Foo {{ {PRINTS_42} }}"));
    let built = Command::new("javac").args(["-d", "work", "Main.java"]).current_dir(project.path("")).status();
    assert!(built.unwrap().success());
    project.run(&["work"]).gets("AC");
}

#[test]
fn four_jvms_at_once_each_hold_150_mb_under_256_mib() {
    if !need("javac") {
        return;
    }
    let project = expecting_42("");
    project.case("2", "", "42").case("3", "", "42").case("4", "", "42");
    let body = "int[] all = new int[37_500_000]; java.util.Arrays.fill(all, 42); System.out.println(all[7]);";
    project.write("Main.java", format!("public class Main {{ public static void main(String[] a) {{ {body} }} }}"));
    for tier in isolating_tiers() {
        project.run(&["Main.java", "-j", "4", "--memory-limit", "256", "--sandbox", tier]).gets("AC");
    }
}

#[test]
fn go_builds_from_nothing_and_runs_under_32_mib() {
    if !need("go") {
        return;
    }
    let project = Project::with_case("", "42");
    // Go itself would skip a file with this name.
    let file = "_sum_test.go";
    project.write(file, "package main\nimport \"fmt\"\nfunc main() { fmt.Println(42) }");
    let mut command = project.command(&["run", file, "--memory-limit", "32"]);
    crate::support::Run::of(command.env("XDG_CACHE_HOME", project.path("cache"))).exits(0);
}

#[test]
fn node_reaches_its_own_stack_limit_before_the_real_one() {
    if !need("node") {
        return;
    }
    let project = expecting_42("");
    project.write("a.js", "const dive = () => dive() + 1;\ntry { dive(); } catch (error) { console.log(42); }");
    for tier in isolating_tiers() {
        project.run(&["a.js", "--memory-limit", "32", "--sandbox", tier]).gets("AC");
    }
}
