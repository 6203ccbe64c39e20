//go:build !purego

#include "textflag.h"

// In every routine AX counts elements, CX is the length, and BX is the length
// rounded down to the width of the loop at hand.
#define UNTIL(width, next) \
	MOVQ CX, BX       \
	ANDQ $-width, BX  \
	CMPQ AX, BX       \
	JGE  next

#define REPEAT(width, loop) \
	ADDQ $width, AX \
	CMPQ AX, BX     \
	JLT  loop

#define AXPY(at, reg) \
	VMOVUPD     at(DI)(AX*8), reg     \
	VFMADD231PD at(SI)(AX*8), Y0, reg \
	VMOVUPD     reg, at(DI)(AX*8)

// func axpyAVX2(y []float64, a float64, x []float64)
TEXT ·axpyAVX2(SB), NOSPLIT, $0-56
	MOVQ         y_base+0(FP), DI
	MOVQ         y_len+8(FP), CX
	VBROADCASTSD a+24(FP), Y0
	MOVQ         x_base+32(FP), SI
	XORQ         AX, AX
	UNTIL(16, tail)

wide:
	AXPY(0, Y1)
	AXPY(32, Y2)
	AXPY(64, Y3)
	AXPY(96, Y4)
	REPEAT(16, wide)

tail:
	UNTIL(1, done)

single:
	VMOVSD      (DI)(AX*8), X1
	VFMADD231SD (SI)(AX*8), X0, X1
	VMOVSD      X1, (DI)(AX*8)
	REPEAT(1, single)

done:
	VZEROUPPER
	RET

// func mulAddAVX2(y []float64, a float64, u, v []float64)
TEXT ·mulAddAVX2(SB), NOSPLIT, $0-80
	MOVQ         y_base+0(FP), DI
	MOVQ         y_len+8(FP), CX
	VBROADCASTSD a+24(FP), Y0
	MOVQ         u_base+32(FP), SI
	MOVQ         v_base+56(FP), DX
	XORQ         AX, AX
	UNTIL(4, tail)

wide:
	VMULPD      (SI)(AX*8), Y0, Y2
	VMOVUPD     (DI)(AX*8), Y1
	VFMADD231PD (DX)(AX*8), Y2, Y1
	VMOVUPD     Y1, (DI)(AX*8)
	REPEAT(4, wide)

tail:
	UNTIL(1, done)

single:
	VMULSD      (SI)(AX*8), X0, X2
	VMOVSD      (DI)(AX*8), X1
	VFMADD231SD (DX)(AX*8), X2, X1
	VMOVSD      X1, (DI)(AX*8)
	REPEAT(1, single)

done:
	VZEROUPPER
	RET

#define DOT(at, sum) \
	VMOVUPD     at(DI)(AX*8), Y4 \
	VFMADD231PD at(SI)(AX*8), Y4, sum

// func dotAVX2(x, y []float64) float64
TEXT ·dotAVX2(SB), NOSPLIT, $0-56
	MOVQ   x_base+0(FP), DI
	MOVQ   x_len+8(FP), CX
	MOVQ   y_base+24(FP), SI
	VXORPD Y0, Y0, Y0
	VXORPD Y1, Y1, Y1
	VXORPD Y2, Y2, Y2
	VXORPD Y3, Y3, Y3
	XORQ   AX, AX
	UNTIL(16, tail)

wide:
	DOT(0, Y0)
	DOT(32, Y1)
	DOT(64, Y2)
	DOT(96, Y3)
	REPEAT(16, wide)

tail:
	VADDPD       Y2, Y0, Y0
	VADDPD       Y3, Y1, Y1
	VADDPD       Y1, Y0, Y0
	VEXTRACTF128 $1, Y0, X1
	VADDPD       X1, X0, X0
	VHADDPD      X0, X0, X0
	UNTIL(1, done)

single:
	VMOVSD      (DI)(AX*8), X4
	VFMADD231SD (SI)(AX*8), X4, X0
	REPEAT(1, single)

done:
	VMOVSD X0, ret+48(FP)
	VZEROUPPER
	RET

// NEXTROW points R11 at the row whose offset is number R10.
#define NEXTROW \
	MOVLQSX (R8)(R10*4), R11 \
	LEAQ    (SI)(R11*8), R11 \
	INCQ    R10

// func addRowsAVX2(y []float64, a float64, table []float64, offsets []int32)
// A block of y stays in registers while every row is added to it.
TEXT ·addRowsAVX2(SB), NOSPLIT, $0-80
	MOVQ         y_base+0(FP), DI
	MOVQ         y_len+8(FP), CX
	VBROADCASTSD a+24(FP), Y0
	MOVQ         table_base+32(FP), SI
	MOVQ         offsets_base+56(FP), R8
	MOVQ         offsets_len+64(FP), R9
	TESTQ        R9, R9
	JZ           done
	XORQ         AX, AX
	UNTIL(16, middle)

wide:
	VMOVUPD (DI)(AX*8), Y1
	VMOVUPD 32(DI)(AX*8), Y2
	VMOVUPD 64(DI)(AX*8), Y3
	VMOVUPD 96(DI)(AX*8), Y4
	XORQ    R10, R10

widerow:
	NEXTROW
	VFMADD231PD (R11)(AX*8), Y0, Y1
	VFMADD231PD 32(R11)(AX*8), Y0, Y2
	VFMADD231PD 64(R11)(AX*8), Y0, Y3
	VFMADD231PD 96(R11)(AX*8), Y0, Y4
	CMPQ        R10, R9
	JLT         widerow
	VMOVUPD     Y1, (DI)(AX*8)
	VMOVUPD     Y2, 32(DI)(AX*8)
	VMOVUPD     Y3, 64(DI)(AX*8)
	VMOVUPD     Y4, 96(DI)(AX*8)
	REPEAT(16, wide)

middle:
	UNTIL(4, tail)

narrow:
	VMOVUPD (DI)(AX*8), Y1
	XORQ    R10, R10

narrowrow:
	NEXTROW
	VFMADD231PD (R11)(AX*8), Y0, Y1
	CMPQ        R10, R9
	JLT         narrowrow
	VMOVUPD     Y1, (DI)(AX*8)
	REPEAT(4, narrow)

tail:
	UNTIL(1, done)

single:
	VMOVSD (DI)(AX*8), X1
	XORQ   R10, R10

singlerow:
	NEXTROW
	VFMADD231SD (R11)(AX*8), X0, X1
	CMPQ        R10, R9
	JLT         singlerow
	VMOVSD      X1, (DI)(AX*8)
	REPEAT(1, single)

done:
	VZEROUPPER
	RET
