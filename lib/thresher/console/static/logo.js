// Sends a chosen logo at once, inside its form.

const form = document.getElementById("logo");
form.querySelector("[type=file]").addEventListener("change", ({ target }) => {
  const reader = new FileReader();
  reader.addEventListener("load", () => {
    form.elements.picture.value = reader.result;
    target.value = "";
    form.requestSubmit();
  });
  if (target.files.length) reader.readAsDataURL(target.files[0]);
});
