// Compresses a file at several levels and back, and prints sizes and checksums.
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { SIZE = 4 << 20 };
static unsigned char original[SIZE], packed[2 * SIZE], unpacked[SIZE];

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : nullptr;
  if (!file)
    return 2;
  const uLong size = fread(original, 1, SIZE, file);
  for (int level = 0; level <= 9; level += level < 2 ? 1 : 3) {
    uLong packed_size = sizeof packed;
    uLong unpacked_size = sizeof unpacked;
    if (compress2(packed, &packed_size, original, size, level) != Z_OK ||
        uncompress(unpacked, &unpacked_size, packed, packed_size) != Z_OK ||
        unpacked_size != size || memcmp(original, unpacked, size) != 0)
      return 1;
    printf("%d %lu %lx %lx\n", level, packed_size, crc32(0, packed, packed_size),
           adler32(1, packed, packed_size));
  }
  return fclose(file);
}
