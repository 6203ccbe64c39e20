//go:build !purego

#include "textflag.h"

#define SPREAD(bits, x, y) \
	MOVQ         bits, DX \
	VMOVQ        DX, x    \
	VPBROADCASTQ x, y

// func nanoseconds4(dst *int64, seconds *float64, n int) int
TEXT ·nanoseconds4(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ seconds+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX
	SPREAD($0x8000000000000000, X9, Y9)   // the last time, in the first lane
	SPREAD($0x41cdcd6500000000, X10, Y10) // 1e9
	SPREAD($0x4338000000000000, X11, Y11) // 3·2⁵¹: adding it leaves the nearest whole number in the low bits
	SPREAD($1000000000, X12, Y12)
	SPREAD($0x7fffffffffffffff, X13, Y13)
	SPREAD($0x41e0000000000000, X14, Y14) // 2³¹

four:
	VMOVUPD (SI)(AX*8), Y0
	VANDPD  Y13, Y0, Y1
	VCMPPD  $1, Y14, Y1, Y1 // is it in range?

	// The fraction and the whole seconds are scaled apart.
	VROUNDPD $3, Y0, Y2
	VSUBPD   Y2, Y0, Y0
	VMULPD   Y10, Y0, Y0
	VADDPD   Y11, Y0, Y0
	VPSUBQ   Y11, Y0, Y0
	VADDPD   Y11, Y2, Y2
	VPMULDQ  Y12, Y2, Y2
	VPADDQ   Y2, Y0, Y0

	VPERMQ    $0x93, Y0, Y3
	VPBLENDD  $3, Y9, Y3, Y4
	VMOVDQA   Y3, Y9
	VPCMPGTQ  Y4, Y0, Y4     // is it later than the one before?
	VPAND     Y1, Y4, Y4
	VMOVMSKPD Y4, DX
	CMPL      DX, $15
	JNE       done
	VMOVDQU   Y0, (DI)(AX*8)
	ADDQ      $4, AX
	CMPQ      AX, CX
	JLT       four

done:
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET
