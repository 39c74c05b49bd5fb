// Every C++ symbol of libtorch's that we use, for what its stable shim cannot do. A symbol holds
// its parameters' types, and whoever calls these proves the rest first.
#pragma once

namespace opwright::libtorch::symbols {

// For library/libtorch/autograd.cpp, which keeps a gradient from going missing.
inline constexpr char kNotImplemented[] = "_ZN5torch8autograd30autogradNotImplementedFallbackEv";
inline constexpr char kDestroyFunction[] = "_ZN5torch11CppFunctionD1Ev";
inline constexpr char kRegisterFunction[] =
    "_ZNR5torch7Library5_implEPKcONS_11CppFunctionENS_17_RegisterOrVerifyE";
inline constexpr char kRequiresGrad[] = "_ZNK3c1010TensorImpl13requires_gradEv";
inline constexpr char kBumpVersion[] = "_ZN5torch8autograd4impl12bump_versionERKN2at6TensorE";

// For porting/settings/, since a kernel may ask for the deterministic flag with no Python.
inline constexpr char kGlobalContext[] = "_ZN2at13globalContextEv";
inline constexpr char kIsDeterministic[] = "_ZNK2at7Context23deterministicAlgorithmsEv";

}  // namespace opwright::libtorch::symbols
