/* Writes one permutation to standard output: lookup QUALITY=2 SHADOWS=1 < out/lit.scda */
#include <shadercd-archive.h>
#include <stdio.h>

int main(int count, char **words)
{
    static char archive[1 << 20];
    size_t archive_size = fread(archive, 1, sizeof archive, stdin), size = 0;
    const void *code = scd_archive_find(archive, archive_size, (const char *const *)words + 1,
                                        (size_t)count - 1, &size);

    if (!code)
        fputs("no such permutation\n", stderr);
    return code && fwrite(code, 1, size, stdout) == size ? 0 : 1;
}
