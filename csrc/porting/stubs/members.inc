// The members of at::Tensor that PyTorch serves, and that no schema describes.

Tensor operator[](const Tensor& position) const;
Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& values) const;
Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value) const;
bool requires_grad() const;
Tensor grad() const;
Tensor data() const;
