- func: causal_conv1d_fwd(Tensor x, Tensor weight, Tensor? bias, Tensor? seq_idx, Tensor? initial_states, Tensor(a!) out, Tensor(b!)? final_states_out, bool silu) -> ()
  dispatch: {CUDA: fwd}
- func: causal_conv1d_bwd(Tensor x, Tensor weight, Tensor? bias, Tensor dout, Tensor? seq_idx, Tensor? initial_states, Tensor? dfinal_states, Tensor(a!) dx, Tensor(b!) dweight, Tensor(c!)? dbias, Tensor(d!)? dinitial_states, bool silu) -> ()
  dispatch: {CUDA: bwd}
- func: causal_conv1d_update(Tensor x, Tensor(a!) conv_state, Tensor weight, Tensor? bias, Tensor(b!) out, bool silu, Tensor? cache_seqlens, Tensor? conv_state_indices) -> ()
  dispatch: {CUDA: update}
