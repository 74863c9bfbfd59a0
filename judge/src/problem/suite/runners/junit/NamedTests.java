package judgerunner;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.UniqueId;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Tests that the judge has listed from their sources, for a Maven or Gradle project.
 *
 * <p>An id has a run, a class, any nested classes and a method. It stands for all of that method's parameters. Each run
 * loads the classes afresh, as a new start of Maven would.
 */
final class NamedTests {
    private static final String SLASH = "%2F";
    private static final Map<String, ClassLoader> LOADERS = new HashMap<>();

    private final Set<String> ids;
    private final String run;
    /** For each id, how many of the methods or parameters that are known in advance have not ended. */
    private final Map<String, Integer> unfinished = new HashMap<>();
    private TestPlan plan;

    /** The ids are all of one run. */
    NamedTests(List<String> ids) {
        this.ids = Set.copyOf(ids);
        run = runOf(ids.get(0));
    }

    /** It is empty for one of JUnit's own ids. */
    static String runOf(String id) {
        return id.startsWith("run") ? id.split(SLASH)[0] : "";
    }

    List<DiscoverySelector> selectors() throws IOException, ClassNotFoundException {
        if (!LOADERS.containsKey(run)) {
            LOADERS.put(run, new OwnClassLoader());
        }
        Thread.currentThread().setContextClassLoader(LOADERS.get(run));
        List<DiscoverySelector> selectors = new ArrayList<>();
        for (String name : ids.stream().map(id -> id.split(SLASH)[1]).distinct().sorted().toArray(String[]::new)) {
            selectors.add(DiscoverySelectors.selectClass(Class.forName(name, false, LOADERS.get(run))));
        }
        return selectors;
    }

    PostDiscoveryFilter filter() {
        return test -> FilterResult.includedIf(ids.contains(idOf(test.getUniqueId(), test.getSource())));
    }

    void begin(TestPlan plan) {
        this.plan = plan;
        plan.getRoots().stream().flatMap(root -> plan.getDescendants(root).stream()).filter(this::isMethod)
                .forEach(test -> unfinished.merge(idOf(test), 1, Integer::sum));
    }

    /** Whether it is a wanted method, or a part of one. */
    boolean isMethod(TestIdentifier test) {
        return ids.contains(idOf(test));
    }

    /** Notes that it has ended. Returns whether its whole method has. */
    boolean endsMethod(TestIdentifier test) {
        boolean isPart = plan.getParent(test).filter(this::isMethod).isPresent();
        return !isPart && unfinished.merge(idOf(test), -1, Integer::sum) <= 0;
    }

    /** Whether an assumption of the teacher's ended the test. The student's code can throw the same. */
    boolean isTeachersAssumption(Throwable thrown, List<String> testFiles) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            String name = frame.getClassName();
            if (!name.startsWith("org.junit.")) {
                String file = name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/') + frame.getFileName();
                return testFiles.contains(file) && mentionsAssumption(file);
            }
        }
        return false;
    }

    private static boolean mentionsAssumption(String file) {
        try {
            return Files.readString(Tampering.BUILD.resolve(file), StandardCharsets.ISO_8859_1).contains("Assum");
        } catch (IOException unreadable) {
            return false;
        }
    }

    String idOf(TestIdentifier test) {
        UniqueId own = UniqueId.parse(test.getUniqueId());
        // A parameter of JUnit 4 is only a set of methods.
        return !test.getSource().isPresent() && test.getUniqueId().startsWith("[engine:junit-vintage]/")
                ? plan.getParent(test).map(this::idOf).orElse(run) : idOf(own, test.getSource());
    }

    private String idOf(UniqueId own, Optional<TestSource> source) {
        StringBuilder id = new StringBuilder(run);
        if (own.getEngineId().orElse("").equals("junit-jupiter")) {
            for (UniqueId.Segment part : own.getSegments()) {
                if (part.getType().matches("(nested-)?class(-template)?|method|test-template|test-factory")) {
                    id.append(SLASH).append(part.getValue().replaceFirst("\\(.*", ""));
                }
            }
        } else if (source.orElse(null) instanceof MethodSource) {
            MethodSource method = (MethodSource) source.get();
            id.append(SLASH).append(method.getClassName()).append(SLASH);
            id.append(method.getMethodName().replaceFirst("(?s)\\[.*", ""));
        } else if (source.orElse(null) instanceof ClassSource) {
            id.append(SLASH).append(((ClassSource) source.get()).getClassName());
        }
        return id.toString();
    }

    /** Has its own copy of the tests' and the student's classes. A library's class still wins over theirs. */
    private static final class OwnClassLoader extends URLClassLoader {
        OwnClassLoader() throws IOException {
            super(new URL[] {Tampering.CLASSES.toUri().toURL()}, NamedTests.class.getClassLoader());
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolves) throws ClassNotFoundException {
            String file = name.replace('.', '/') + ".class";
            if (findResource(file) == null || !getParent().getResource(file).getProtocol().equals("file")) {
                return super.loadClass(name, resolves);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }
}
