/* Times the RISC-V vector kernels of rvv.S. Inputs and method match kernels.star. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { N = 65536, M = 64, T = 256 };
enum { SAXPY, MATMUL, REDUCE, TRANSPOSE, KERNELS };
static const char *const names[] = {"saxpy", "matmul", "reduce", "transpose"};
static const float alpha = 1.7f;
static float x[N], y[N], f[N];
static uint32_t in[N], out[N];

long lanes(void);
void saxpy(float *out, const float *x, const float *y, long n, float a);
void matmul(float *c, const float *a, const float *b);
uint32_t reduce(const uint32_t *in, long n);
void transpose(uint32_t *out, const uint32_t *in);

static void launch(int kernel) {
	switch (kernel) {
	case SAXPY: saxpy(f, x, y, N, alpha); break;
	case MATMUL: matmul(f, x, y); break;
	case REDUCE: out[0] = reduce(in, N); break;
	case TRANSPOSE: transpose(out, in); break;
	}
}

static double now(void) {
	struct timespec ts;
	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1e9 + ts.tv_nsec;
}

static int correct(int kernel, int i) {
	float acc = 0;
	switch (kernel) {
	case SAXPY:
		return f[i] == alpha * x[i] + y[i];
	case MATMUL:
		for (int k = 0; k < M; k++)
			acc = fmaf(x[i / M * M + k], y[k * M + i % M], acc);
		return f[i] == acc;
	case REDUCE:
		return out[0] == (uint32_t)(N / 2) * (N - 1) * 2654435761u;
	default:
		return out[i] == in[i % T * T + i / T];
	}
}

int main(void) {
	const int results[] = {N, M * M, 1, N};
	if (lanes() != 64) {
		fputs("these kernels need vlen=1024\n", stderr);
		return 1;
	}
	for (int i = 0; i < N; i++) {
		x[i] = (i % 251 + 1) / 7.0f;
		y[i] = (i % 241 + 1) / 3.0f;
		in[i] = i * 2654435761u;
	}
	for (int k = 0; k < KERNELS; k++) {
		double best = INFINITY, begin = now();
		for (int runs = 0; runs < 3 || now() - begin < 3e8; runs++) {
			double start = now();
			launch(k);
			best = fmin(best, now() - start);
		}
		for (int i = 0; i < results[k]; i++)
			if (!correct(k, i)) {
				fprintf(stderr, "%s: wrong result at element %d\n", names[k], i);
				return 1;
			}
		printf("%s %.3f\n", names[k], best / (k == MATMUL ? M * M * M : N));
	}
	return 0;
}
