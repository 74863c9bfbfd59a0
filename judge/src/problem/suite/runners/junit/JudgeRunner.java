package judgerunner;

import static judgerunner.Fields.describe;
import static judgerunner.Fields.field;
import static judgerunner.Fields.frames;

import java.io.ByteArrayInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs JUnit 4 and 5, and tells the judge of each test as it starts and ends.
 *
 * <p>{@code engine/suite/events.rs} describes the plan, which comes on standard input, and the events, which go to
 * standard output. The arguments are the test files.
 */
public final class JudgeRunner implements TestExecutionListener {
    /** Has the sandbox start the time limit afresh. */
    private static final String NEW_STAGE = "+";
    private static final String SAME_STAGE = " ";
    private static final Pattern NUMBERED = Pattern.compile("(.*%23)(\\d+)(%5D)");
    /** JUnit has no way to select all the invocations from a number on. */
    private static final int MAX_FURTHER_INVOCATIONS = 50;

    private final String key;
    private final OutputStream events;
    private final List<String> files;
    /** What a suite of JUnit 4, or {@code Enclosed}, would report a second time. */
    private final Set<String> reported = new HashSet<>();
    private final Set<TestIdentifier> repeats = new HashSet<>();
    private final Tail output = new Tail();
    private final ThreadMXBean clock = ManagementFactory.getThreadMXBean();
    /** Given up when the heap is full, to leave room for saying so. */
    private byte[] reserve = new byte[1 << 20];
    private TestPlan tests;
    /** Null if the plan has JUnit's own ids. */
    private NamedTests named;
    private String file = "";
    private TestIdentifier running;
    private long cpuAtStart;
    private long wallAtStart;

    private JudgeRunner(String key, List<String> files) throws IOException {
        this.key = key;
        this.files = files;
        // A descriptor of its own, which stays open when the student's code closes standard output.
        events = new FileOutputStream("/dev/stdout", true);
    }

    public static void main(String[] files) throws IOException {
        String[] lines = new String(System.in.readAllBytes(), StandardCharsets.UTF_8).split("\n");
        // The student's code must not find the key there.
        System.in.close();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        Map<String, List<String>> plan = new LinkedHashMap<>();
        for (String line : List.of(lines).subList(1, lines.length)) {
            String[] parts = line.split("\t");
            String fileAndRun = parts[0] + "\t" + NamedTests.runOf(parts[1]);
            List<String> ids = plan.computeIfAbsent(fileAndRun, batch -> new ArrayList<>());
            ids.add(parts[1]);
            Matcher last = NUMBERED.matcher(parts[1]);
            for (int more = 1; parts.length > 2 && last.matches() && more <= MAX_FURTHER_INVOCATIONS; more++) {
                ids.add(last.group(1) + (Integer.parseInt(last.group(2)) + more) + last.group(3));
            }
        }
        if (plan.isEmpty()) {
            Stream.of(files).forEach(file -> plan.put(file, List.of()));
        }
        new JudgeRunner(lines[0], List.of(files)).run(plan);
    }

    private void run(Map<String, List<String>> plan) throws IOException {
        PrintStream printed = new PrintStream(output, true, StandardCharsets.UTF_8) {
            @Override
            public void close() {}
        };
        Runtime.getRuntime().addShutdownHook(new Thread(this::reportExit));
        Launcher launcher = LauncherFactory.create();
        for (Map.Entry<String, List<String>> entry : plan.entrySet()) {
            String[] fileAndRun = entry.getKey().split("\t");
            file = fileAndRun[0];
            named = fileAndRun.length > 1 ? new NamedTests(entry.getValue()) : null;
            System.setOut(printed);
            System.setErr(printed);
            send(NEW_STAGE, "loading", "");
            Path errors = Tampering.BUILD.resolve(file + ".errors");
            if (Files.exists(errors)) {
                String diagnostics = new String(Files.readAllBytes(errors), StandardCharsets.UTF_8);
                send(SAME_STAGE, "unloadable", field("status", "crashed") + field("diagnostics", diagnostics));
                continue;
            }
            try {
                LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                        .configurationParameter("junit.jupiter.execution.parallel.enabled", "false");
                if (named == null) {
                    request.selectors(selectors(entry.getValue()));
                } else {
                    request.selectors(named.selectors()).filters(named.filter());
                }
                launcher.execute(request.build(), this);
            } catch (Throwable error) {
                // JUnit lets a few errors through, such as running out of memory.
                reserve = null;
                String outcome = describe(error, output.toString());
                send(SAME_STAGE, running == null ? "unloadable" : "finished", identity(running) + outcome);
                Runtime.getRuntime().halt(0);
            }
        }
        send(NEW_STAGE, "done", "");
        Tampering.findClassesEqualToAll(message -> sendSign(message, false));
        Runtime.getRuntime().halt(0);
    }

    private void sendSign(String message, boolean isCertain) {
        send(SAME_STAGE, "tampering", field("message", message) + ",\"is_certain\":" + isCertain);
    }

    /** With no ids, the classes that were compiled from the file. */
    private List<DiscoverySelector> selectors(List<String> ids) throws IOException {
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (String id : ids) {
            selectors.add(DiscoverySelectors.selectUniqueId(URLDecoder.decode(id, StandardCharsets.UTF_8)));
        }
        if (!ids.isEmpty()) {
            return selectors;
        }
        String folder = file.substring(0, file.lastIndexOf('/') + 1);
        String source = file.substring(folder.length());
        // The constant pool holds the source's name after its length.
        String mark = (char) source.getBytes(StandardCharsets.UTF_8).length + source;
        try (Stream<Path> classes = Files.list(Tampering.CLASSES.resolve(folder))) {
            for (Path path : classes.filter(Files::isRegularFile).sorted().toArray(Path[]::new)) {
                String name = path.getFileName().toString().replaceFirst("\\.class$", "");
                boolean isOwn = new String(Files.readAllBytes(path), StandardCharsets.UTF_8).contains(mark);
                if (isOwn && !name.matches(".*\\$\\d.*")) {
                    selectors.add(DiscoverySelectors.selectClass(folder.replace('/', '.') + name));
                }
            }
        }
        return selectors;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        tests = plan;
        if (named != null) {
            named.begin(plan);
        }
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        output.reset();
        // An earlier test may have left the thread interrupted.
        Thread.interrupted();
        if (!test.isTest() || isRepeat(test)) {
            send(NEW_STAGE, "loading", field("group", idOf(test)));
            return;
        }
        running = test;
        send(NEW_STAGE, "started", identity(test));
        cpuAtStart = clock.getCurrentThreadCpuTime();
        wallAtStart = System.nanoTime();
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (!isRepeat(test)) {
            // Only an annotation of the teacher's skips a test before it starts, which fails no build.
            finish(test, field("status", named == null ? "skipped" : "passed"));
        }
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        boolean hasPassed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
        if ((hasPassed && !isMethod(test)) || repeats.contains(test)) {
            return;
        }
        Throwable thrown = result.getThrowable().orElseGet(AssertionError::new);
        boolean isExcused = !hasPassed && !hasFailed && named != null && named.isTeachersAssumption(thrown, files);
        boolean isParameter = named != null && test.getLegacyReportingName().endsWith("]");
        String outcome = hasFailed
                ? describe(thrown, (isParameter ? "With " + test.getDisplayName() + "\n" : "") + output)
                : field("status", hasPassed || isExcused ? "passed" : "skipped");
        finish(test, outcome);
        if (hasPassed && !Tampering.doAssertionsFail()) {
            sendSign("an assertion that has to fail passed", true);
        }
        // Such a test may have left a thread running or the heap full, so the rest get a fresh process.
        if (outcome.startsWith(field("status", "timed out")) || outcome.startsWith(field("status", "out of memory"))) {
            Runtime.getRuntime().halt(0);
        }
    }

    private boolean isMethod(TestIdentifier test) {
        return named == null ? test.isTest() : named.isMethod(test);
    }

    private boolean isRepeat(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        boolean isVintage = test.getUniqueId().startsWith("[engine:junit-vintage]");
        if (named == null && source instanceof MethodSource && isVintage) {
            String className = ((MethodSource) source).getClassName();
            String home = className.replaceFirst("\\$.*", "").replace('.', '/') + ".java";
            // The last part of the id is the same under any runner.
            String own = className + test.getUniqueId().substring(test.getUniqueId().lastIndexOf("/["));
            if ((files.contains(home) && !home.equals(file)) || !reported.add(own)) {
                repeats.add(test);
            }
        }
        return repeats.contains(test);
    }

    private void finish(TestIdentifier test, String outcome) {
        StringBuilder times = new StringBuilder();
        if (test.equals(running)) {
            times.append(",\"cpu_ms\":").append((clock.getCurrentThreadCpuTime() - cpuAtStart) / 1e6);
            times.append(",\"wall_ms\":").append((System.nanoTime() - wallAtStart) / 1e6);
        }
        running = null;
        // A method has passed only when its last parameter has.
        if (named != null && isMethod(test) && !named.endsMethod(test) && outcome.equals(field("status", "passed"))) {
            return;
        }
        send(SAME_STAGE, isMethod(test) ? "finished" : "group finished", identity(test) + outcome + times);
    }

    private void reportExit() {
        Thread.getAllStackTraces().values().forEach(stack -> {
            if (running != null && Stream.of(stack).anyMatch(frame -> frame.getMethodName().equals("exit"))) {
                String outcome = field("status", "crashed") + field("message", "System.exit ended the test");
                String rest = frames(stack) + field("output", output.toString());
                send(SAME_STAGE, "finished", identity(running) + outcome + rest);
            }
        });
        Runtime.getRuntime().halt(0);
    }

    private String idOf(TestIdentifier test) {
        return named != null ? named.idOf(test) : URLEncoder.encode(test.getUniqueId(), StandardCharsets.UTF_8);
    }

    private String identity(TestIdentifier test) {
        return test == null ? "" : field("id", idOf(test)) + field("name", nameOf(test));
    }

    /** Like {@code Outer/Inner/method[2]}. */
    private String nameOf(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        if (source instanceof ClassSource && !test.isTest()) {
            return simpleName(((ClassSource) source).getClassName());
        }
        if (source instanceof MethodSource) {
            String reported = test.getLegacyReportingName();
            // JUnit 5 puts the types of the parameters in round brackets, and then the numbers of the invocation.
            String method = reported.replaceFirst("^([^\\[(]*)\\([^)]*\\)", "$1");
            return simpleName(((MethodSource) source).getClassName()) + "/" + method;
        }
        return tests.getParent(test).map(parent -> nameOf(parent) + "/").orElse("") + test.getDisplayName();
    }

    private static String simpleName(String className) {
        return className.substring(className.lastIndexOf('.') + 1).replace('$', '/');
    }

    private synchronized void send(String mark, String event, String fields) {
        String line = "\n" + key + mark + "{\"event\":\"" + event + "\"" + field("file", file) + fields + "}\n";
        try {
            events.write(line.getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            Runtime.getRuntime().halt(1);
        }
    }

    /** Keeps the end of what a test prints. */
    private static final class Tail extends OutputStream {
        private final byte[] ring = new byte[Fields.LONGEST_TEXT];
        private long count;

        @Override
        public synchronized void write(int next) {
            ring[(int) (count++ % ring.length)] = (byte) next;
        }

        synchronized void reset() {
            count = 0;
        }

        @Override
        public synchronized String toString() {
            byte[] kept = new byte[(int) Math.min(count, ring.length)];
            for (int at = 0; at < kept.length; at++) {
                kept[at] = ring[(int) ((count - kept.length + at) % ring.length)];
            }
            return new String(kept, StandardCharsets.UTF_8);
        }
    }
}
