import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Calls javac for one build after another. {@code server.rs} describes the messages.
 *
 * <p>It exits at anything but a plain result, since an error may have left the compiler's classes broken.
 */
final class CompileServer {
    /** The highest of javac's exit codes that is no fault of its own. */
    private static final int BAD_ARGUMENTS = 2;
    private static final Path FOLDER = Path.of(".");
    private static final DataInputStream IN = new DataInputStream(new BufferedInputStream(System.in));
    private static final DataOutputStream OUT = new DataOutputStream(new BufferedOutputStream(System.out));

    /** The argument is the mark that has the sandbox start the time limit afresh. */
    public static void main(String[] mark) throws IOException {
        // The javac command passes the class path on in this way.
        System.setProperty("env.class.path", System.getenv().getOrDefault("CLASSPATH", "."));
        System.setOut(System.err);
        takeFiles();
        send(List.of());
        while (true) {
            String[] arguments = receive().stream().map(CompileServer::text).toArray(String[]::new);
            System.err.println(mark[0]);
            List<byte[]> sources = receive();
            for (int at = 0; at < sources.size(); at += 2) {
                Path file = FOLDER.resolve(text(sources.get(at)));
                Files.createDirectories(file.getParent());
                Files.write(file, sources.get(at + 1));
            }
            StringWriter said = new StringWriter();
            int status = com.sun.tools.javac.Main.compile(arguments, new PrintWriter(said));
            if (status > BAD_ARGUMENTS) {
                System.exit(status);
            }
            List<byte[]> reply = takeFiles();
            reply.add(0, said.toString().getBytes(StandardCharsets.UTF_8));
            send(status == 0 ? reply : List.of());
        }
    }

    /** Empties the folder. Returns the name and the content of each file that is not a source. */
    private static List<byte[]> takeFiles() throws IOException {
        List<byte[]> made = new ArrayList<>();
        try (Stream<Path> all = Files.walk(FOLDER)) {
            for (Path path : all.skip(1).sorted(Collections.reverseOrder()).toArray(Path[]::new)) {
                if (Files.isRegularFile(path) && !path.toString().endsWith(".java")) {
                    made.add(FOLDER.relativize(path).toString().getBytes(StandardCharsets.UTF_8));
                    made.add(Files.readAllBytes(path));
                }
                Files.delete(path);
            }
        }
        return made;
    }

    private static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private static List<byte[]> receive() throws IOException {
        List<byte[]> parts = new ArrayList<>();
        for (int left = IN.readInt(); left > 0; left--) {
            byte[] part = new byte[IN.readInt()];
            IN.readFully(part);
            parts.add(part);
        }
        return parts;
    }

    private static void send(List<byte[]> parts) throws IOException {
        OUT.writeInt(parts.size());
        for (byte[] part : parts) {
            OUT.writeInt(part.length);
            OUT.write(part);
        }
        OUT.flush();
    }
}
