//! Runs the filter in an interpreter, so that it can be tested under emulation too. The numbers are the kernel's own,
//! from its tables for each architecture, and not the `libc` crate's.

use super::*;

const IS_X86: bool = cfg!(target_arch = "x86_64");
/// `EM_X86_64` or `EM_AARCH64`, for a 64-bit little-endian machine.
const OWN: u32 = 0xC000_0000 | if IS_X86 { 62 } else { 183 };
/// `EM_386` or `EM_ARM`, which the same processor may run.
const NARROW: u32 = 0x4000_0000 | if IS_X86 { 3 } else { 40 };
const OPTIONS: Options = Options {
    is_landlock_tier: true,
    allows_ptrace: false,
    redirects_paths: false,
    brokers_moves: true,
    reports_root: false,
    unix_sockets: UnixSockets::ByBroker,
};

fn action(filter: &Filter, architecture: u32, call: u32, arguments: [c_int; 3]) -> u32 {
    let [first, second, third] = arguments.map(|argument| argument as u32);
    let data = [call, architecture, 0, 0, first, 0, second, 0, third, 0];
    let (mut loaded, mut next) = (0, 0);
    loop {
        let sock_filter { code, jt, jf, k } = filter.0[next];
        next += 1;
        match u32::from(code) {
            BPF_RET => return k,
            code if code == BPF_LD | BPF_W | BPF_ABS => loaded = data[k as usize / 4],
            code if code == BPF_ALU | BPF_AND => loaded &= k,
            code if code == BPF_JMP | BPF_JEQ => next += usize::from(if loaded == k { jt } else { jf }),
            code if code == BPF_JMP | BPF_JGE => next += usize::from(if loaded >= k { jt } else { jf }),
            code => panic!("unknown instruction {code}"),
        }
    }
}

#[test]
fn calls_have_the_kernels_numbers() {
    let (common, brokered) = (common_rules(OPTIONS).finish(), landlock_rules(OPTIONS).finish());
    let (allow, ask) = (SECCOMP_RET_ALLOW, SECCOMP_RET_USER_NOTIF);
    for (name, numbers, arguments, expected) in [
        ("read", [0, 63], [0; 3], [allow; 2]),
        ("execve", [59, 221], [0; 3], [allow; 2]),
        ("clone", [56, 220], [SIGCHLD, 0, 0], [allow; 2]),
        ("clone", [56, 220], [CLONE_NEWUSER, 0, 0], [fail(EPERM); 2]),
        ("unshare", [272, 97], [CLONE_NEWUSER, 0, 0], [fail(EPERM); 2]),
        ("clone3", [435, 435], [0; 3], [fail(ENOSYS); 2]),
        ("socket", [41, 198], [AF_INET, SOCK_STREAM, 0], [fail(EACCES); 2]),
        ("socket", [41, 198], [AF_UNIX, SOCK_STREAM, 0], [allow; 2]),
        ("socketpair", [53, 199], [AF_UNIX, SOCK_DGRAM, 0], [fail(EACCES); 2]),
        ("connect", [42, 203], [0; 3], [ask; 2]),
        ("ptrace", [101, 117], [0; 3], [fail(EPERM); 2]),
        ("process_vm_writev", [311, 271], [0; 3], [fail(EPERM); 2]),
        ("prlimit64", [302, 261], [1, 0, 0], [fail(EPERM); 2]),
        ("fcntl", [72, 25], [0, F_SETOWN, 0], [fail(EPERM); 2]),
        ("memfd_create", [319, 279], [0; 3], [fail(ENOSYS); 2]),
        ("shmget", [29, 194], [0; 3], [fail(ENOSYS); 2]),
        ("keyctl", [250, 219], [0; 3], [fail(ENOSYS); 2]),
        ("setxattr", [188, 5], [0; 3], [fail(EOPNOTSUPP); 2]),
        ("fallocate", [285, 47], [0; 3], [fail(EOPNOTSUPP); 2]),
        ("io_uring_setup", [425, 425], [0; 3], [fail(ENOSYS); 2]),
        ("bpf", [321, 280], [0; 3], [fail(EPERM); 2]),
        ("kill", [62, 129], [1, 9, 0], [allow, ask]),
        ("tgkill", [234, 131], [1, 1, 9], [allow, ask]),
        ("fchmodat", [268, 53], [0; 3], [allow, ask]),
        ("fchownat", [260, 54], [0; 3], [allow, fail(EPERM)]),
        ("truncate", [76, 45], [0; 3], [allow, ask]),
        ("utimensat", [280, 88], [0; 3], [allow, ask]),
        ("renameat", [264, 38], [0; 3], [allow, ask]),
        ("unlink or unlinkat", [87, 35], [AT_FDCWD, 0, 0], [allow, ask]),
        ("openat", [257, 56], [0, 0, O_RDONLY], [allow; 2]),
        ("openat", [257, 56], [0, 0, O_WRONLY | O_CREAT], [allow, ask]),
        ("openat", [257, 56], [0, 0, O_RDONLY | O_TRUNC], [allow, fail(EACCES)]),
        ("openat with O_TMPFILE", [257, 56], [0, 0, if IS_X86 { 0o20200002 } else { 0o20040002 }], [allow, ask]),
    ] {
        let number = numbers[usize::from(!IS_X86)];
        assert_eq!([&common, &brokered].map(|filter| action(filter, OWN, number, arguments)), expected, "{name}");
    }
}

#[test]
fn the_32_bit_tables_are_no_way_round() {
    let filter = common_rules(OPTIONS).finish();
    assert_eq!(action(&filter, NARROW, 0, [0; 3]), SECCOMP_RET_KILL_PROCESS);
    assert_eq!(action(&filter, OWN, X32_BIT | 41, [0; 3]), fail(ENOSYS));
}
